package rules

import (
	"fmt"
	"mime"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/visible"
	"github.com/countersign/countersign/services/internal/text"
)

const (
	maxNameBytes, maxTypeBytes = 200, 150

	// anyType is the media type that says nothing about a file.
	anyType = "application/octet-stream"
)

// typesByExtension lists the media types of well-known extensions, with the usual type first. The
// operating system's table is not used, because every replica must give the same answer.
var typesByExtension = map[string][]string{
	".csv":  {"text/csv", "text/plain", "application/vnd.ms-excel"},
	".doc":  {"application/msword"},
	".docx": {"application/vnd.openxmlformats-officedocument.wordprocessingml.document"},
	".gif":  {"image/gif"},
	".htm":  {"text/html"},
	".html": {"text/html"},
	".ics":  {"text/calendar"},
	".jpeg": {"image/jpeg"},
	".jpg":  {"image/jpeg"},
	".json": {"application/json", "text/plain"},
	".log":  {"text/plain"},
	".md":   {"text/markdown", "text/plain"},
	".pdf":  {"application/pdf"},
	".png":  {"image/png"},
	".pptx": {"application/vnd.openxmlformats-officedocument.presentationml.presentation"},
	".svg":  {"image/svg+xml"},
	".txt":  {"text/plain"},
	".webp": {"image/webp"},
	".xls":  {"application/vnd.ms-excel"},
	".xlsx": {"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
	".xml":  {"application/xml", "text/xml", "text/plain"},
	".zip":  {"application/zip", "application/x-zip-compressed"},
}

// cleanAttachments validates a filing's attachments, and returns copies that have their media types.
func cleanAttachments(in []contracts.AttachmentInput) ([]contracts.AttachmentInput, error) {
	if len(in) > contracts.MaxAttachments {
		return nil, invalid("attachments", "there are %d, and the limit is %d", len(in), contracts.MaxAttachments)
	}
	cleaned := slices.Clone(in)
	for i, a := range in {
		field := fmt.Sprintf("attachments[%d]", i)
		a.Name = plainSpaces(a.Name)
		cleaned[i].Name = a.Name
		if reason := checkFileName(a.Name); reason != "" {
			return nil, invalid(field+".name", "%s", reason)
		}
		contentType, reason := mediaType(a.Name, a.ContentType)
		switch {
		case reason != "":
			return nil, invalid(field+".content_type", "%s", reason)
		case (len(a.Data) == 0) == (a.Upload == ""):
			return nil, invalid(field, "give either data that is not empty, or upload")
		case slices.ContainsFunc(cleaned[:i], func(b contracts.AttachmentInput) bool { return strings.EqualFold(a.Name, b.Name) }):
			return nil, invalid(field+".name", "another attachment has this name; rename one of them")
		}
		cleaned[i].ContentType, cleaned[i].Upload = contentType, strings.ToUpper(a.Upload)
	}
	return cleaned, nil
}

// plainSpaces replaces each kind of space in a name with the ordinary one. macOS, for example, names a
// screenshot with a narrow space.
func plainSpaces(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, name)
}

// joiners matches the invisible characters that Persian, Indic scripts and emoji need, after a character
// that is not ASCII.
var joiners = regexp.MustCompile(`([^\x00-\x7F])[\x{200C}\x{200D}\x{FE0F}]{1,2}`)

// checkFileName returns the reason why a name could be misread or saved as something else, or "".
func checkFileName(name string) (reason string) {
	bare := joiners.ReplaceAllString(name, "$1")
	switch {
	case name == "" || len(name) > maxNameBytes:
		return fmt.Sprintf("a name has 1 to %d bytes", maxNameBytes)
	case strings.ContainsAny(name, `/\:*?"<>|`):
		return `give the file's name without a folder, and without any of / \ : * ? " < > |`
	case visible.Line(bare) != bare:
		return fmt.Sprintf("the name has a control character, a direction mark or another invisible character, as in %s; remove it", visible.Line(bare))
	case text.Line(name) != name || strings.Trim(name, ".") != name:
		return "a name cannot start or end with a space or a dot, or have two spaces in a row"
	}
	return ""
}

// mediaType returns the media type of a file in its canonical form, or the reason to refuse it. An
// approver's computer opens a file by its extension, and a mail reader may go by the type, so the two
// must agree.
func mediaType(name, given string) (contentType, reason string) {
	extension := strings.ToLower(path.Ext(name))
	usual := typesByExtension[extension]
	if given == "" {
		return append(slices.Clip(usual), anyType)[0], ""
	}
	base, parameters, err := mime.ParseMediaType(given)
	charset, hasCharset := parameters["charset"]
	delete(parameters, "charset")
	switch {
	case err != nil || !strings.Contains(base, "/") || len(given) > maxTypeBytes:
		return "", "give a media type, such as application/pdf, or leave it out"
	case len(parameters) > 0 || (hasCharset && !slices.Contains([]string{"utf-8", "us-ascii", "iso-8859-1", "windows-1252"}, strings.ToLower(charset))):
		return "", "the only parameter that a type may have is charset, with utf-8, us-ascii, iso-8859-1 or windows-1252"
	case strings.HasPrefix(base, "multipart/") || strings.HasPrefix(base, "message/"):
		return "", "a mail reader would show a file of this type as part of the message; use " + anyType
	case base != anyType && usual != nil && !slices.Contains(usual, base):
		return "", fmt.Sprintf("a file whose name ends in %s has the type %s; correct the name or the type", extension, usual[0])
	case usual == nil && isWellKnown(base):
		return "", fmt.Sprintf("the name does not end as that of a file of the type %s does; correct the name, or leave the type out", base)
	case hasCharset:
		return base + "; charset=" + strings.ToLower(charset), ""
	}
	return base, ""
}

func isWellKnown(contentType string) bool {
	for _, types := range typesByExtension {
		if slices.Contains(types, contentType) {
			return true
		}
	}
	return false
}

// attach returns the extras of a cleaned filing, and the uploads that the filing must create for the
// files that came with it.
func (c File) attach(st *step) (x contracts.Extras, created []NewUpload, _ error) {
	x = extrasOf(c.FileInput)
	var total int64
	for i, a := range items(c.Attachments) {
		upload := st.Uploads[a.Upload]
		if a.Upload == "" {
			fresh := Upload{Owner: c.By.Name}.extended(a.Data)
			upload = fresh.Upload
			isFresh := func(other NewUpload) bool { return other.SHA256 == fresh.SHA256 }
			if st.Uploads[fresh.ID()] == nil && !slices.ContainsFunc(created, isFresh) {
				created = append(created, fresh)
			}
		}
		if upload == nil || upload.Owner != c.By.Name {
			return x, nil, noUpload(fmt.Sprintf("attachments[%d].upload", i), c.By, a.Upload)
		}
		x.Attachments[i].Size, x.Attachments[i].SHA256 = upload.Size, upload.SHA256
		total += upload.Size
	}
	if total > contracts.MaxAttachedBytes {
		const detail = "attachments: %d bytes in all is over the limit of %d MiB for a message; send a link to the largest"
		return x, nil, contracts.TooLarge.Errorf(detail, total, contracts.MaxAttachedBytes>>20).WithField("attachments")
	}
	return x, created, nil
}

// keepAttached stores the uploads that attach returned, and records the draft's files with its filing.
func (st *step) keepAttached(created []NewUpload) {
	for _, u := range created {
		st.change.Records = append(st.change.Records, Record{Upload: u.Upload})
		st.change.Bodies = append(st.change.Bodies, u.Bodies...)
	}
	st.Filing.attach(st.Obligation)
}

// attach records the files of o's current draft.
func (f *Filing) attach(o *Obligation) {
	f.Attachments = o.Draft.Extras.Attachments
	for _, a := range f.Attachments {
		f.Uploads = append(f.Uploads, UploadID(o.Owner, a.SHA256))
	}
}

// Attachment returns the attachment that in names. s is the state after a Get of the obligation, with
// the filing of in.ApprovalID if that is set.
func (s State) Attachment(in contracts.DownloadPartInput) (contracts.Attachment, error) {
	if s.Obligation.IsErased() {
		return contracts.Attachment{}, s.Obligation.gone()
	}
	listed := s.Obligation.Draft.Extras.Attachments
	if s.Filing != nil {
		listed = s.Filing.Attachments
	}
	i := slices.IndexFunc(listed, func(a contracts.Attachment) bool { return a.SHA256 == in.SHA256 })
	if i < 0 || s.Obligation.ID != in.ID || (s.Filing == nil) != (in.ApprovalID == "") {
		const detail = "obligation %s has no such attachment; if its draft has been replaced, give the earlier request's id as approval_id"
		return contracts.Attachment{}, contracts.NotFound.Errorf(detail, in.ID)
	}
	return listed[i], nil
}
