package rules

import (
	"crypto/sha256"
	"encoding"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Upload is the stored form of a file. Every attachment has one, under its filer's name and its hash,
// whether the file was uploaded or came with the filing. The bytes of an upload never change.
type Upload struct {
	Owner  string   `json:"owner"`
	Size   int64    `json:"size"`
	SHA256 string   `json:"sha256"`
	Parts  []string `json:"parts"` // the hashes of the bodies, each of contracts.PartBytes except the last

	// Hashing is the state of the hash after the last part, so that adding a part need not read the
	// earlier ones. It is absent if the last part is short, because no part can follow that.
	Hashing []byte `json:"hashing,omitzero"`

	// ErasedAt is set once every draft that has the file is erased. No caller can use the upload after that. Its
	// other fields stay until a compaction removes it, because a filing that is under way may still take it back.
	ErasedAt time.Time `json:"erased_at,omitzero"`
}

// NewUpload is an upload with the bodies that must be stored with it.
type NewUpload struct {
	*Upload
	Bodies []record.Body
}

// UploadID returns the id of a principal's upload of the bytes that have the given hash.
func UploadID(owner, sum string) string { return record.DeriveID("upload", owner+"\n"+sum) }

// UploadKey returns the key under which an upload is stored.
func UploadKey(id string) string { return "upload." + id }

// UploadsOf returns the ids of the uploads that a filing names, or that would hold its files.
func UploadsOf(by contracts.Principal, in contracts.FileInput) (ids []string) {
	for _, a := range items(in.Attachments) {
		if a.Upload == "" {
			a.Upload = UploadID(by.Name, record.Sum(a.Data))
		}
		ids = append(ids, a.Upload)
	}
	return ids
}

// ID returns the upload's id.
func (u Upload) ID() string { return UploadID(u.Owner, u.SHA256) }

// Usable returns u, or nil if u is nil or erased.
func (u *Upload) Usable() *Upload {
	if u == nil || !u.ErasedAt.IsZero() {
		return nil
	}
	return u
}

// View returns the upload as its owner sees it.
func (u Upload) View() contracts.Upload {
	return contracts.Upload{ID: u.ID(), Size: u.Size, SHA256: u.SHA256}
}

func (u Upload) validate() error {
	parts := (u.Size + contracts.PartBytes - 1) / contracts.PartBytes
	if u.Owner == "" || len(u.SHA256) != 64 || u.Size < 1 || int64(len(u.Parts)) != parts {
		return errors.New("it lacks an owner, a hash or a part")
	}
	return nil
}

// extended returns the upload that has u's bytes followed by data. The last part of u must be full.
func (u Upload) extended(data []byte) NewUpload {
	hash := sha256.New()
	if u.Hashing != nil {
		// A damaged state gives a wrong hash, which fails the check before the file is sent.
		_ = hash.(encoding.BinaryUnmarshaler).UnmarshalBinary(u.Hashing)
	}
	hash.Write(data)
	u.Size, u.SHA256, u.Hashing = u.Size+int64(len(data)), hex.EncodeToString(hash.Sum(nil)), nil
	if u.Size%contracts.PartBytes == 0 {
		u.Hashing, _ = hash.(encoding.BinaryMarshaler).MarshalBinary() // it never fails
	}
	created := NewUpload{Upload: &u}
	for part := range slices.Chunk(data, contracts.PartBytes) {
		body := record.NewBinary(part)
		u.Parts, created.Bodies = append(slices.Clip(u.Parts), body.SHA256), append(created.Bodies, body)
	}
	return created
}

// AddPart returns the upload that in creates. earlier is the upload that in.After names, or nil if there
// is none.
func AddPart(by contracts.Principal, earlier *Upload, in contracts.UploadPartInput) (NewUpload, error) {
	if in.After == "" {
		earlier = &Upload{Owner: by.Name}
	}
	switch {
	case len(in.Data) == 0 || len(in.Data) > contracts.PartBytes:
		return NewUpload{}, invalid("data", "a part has 1 to %d bytes", contracts.PartBytes)
	case earlier.Usable() == nil || earlier.Owner != by.Name:
		return NewUpload{}, noUpload("after", by, in.After)
	case earlier.Size%contracts.PartBytes != 0:
		return NewUpload{}, invalid("after", "that upload ends with a short part; give each part but the last %d bytes", contracts.PartBytes)
	case earlier.Size+int64(len(in.Data)) > contracts.MaxAttachedBytes:
		const detail = "the file is over the limit of %d MiB; send a link to it"
		return NewUpload{}, contracts.TooLarge.Errorf(detail, contracts.MaxAttachedBytes>>20).WithField("data")
	}
	return earlier.extended(in.Data), nil
}

// noUpload returns the error for an upload that does not exist, or is another principal's.
func noUpload(field string, by contracts.Principal, id string) error {
	return invalid(field, "%s has no upload %s; upload the file with the same token, and use the id in the answer", by.Name, id)
}
