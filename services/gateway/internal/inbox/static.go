package inbox

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
)

// staticVersion returns a hash of all the scripts and style sheets. It is a folder in their addresses, so a browser
// can keep them, and a script never imports a module of another version from the browser's cache.
var staticVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(files, "static/*") // The pattern is valid, and an embedded file can always be read.
	for _, name := range names {
		data, _ := files.ReadFile(name)
		sum.Write(data)
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
})

func staticPath(name string) string { return "/static/" + staticVersion() + "/" + name }

// static serves a script, a style sheet or an image. During an upgrade, a replica may be asked for the file of another
// version. It then answers with its own, and tells the browser to ask again next time.
func (v *visit) static() error {
	name := v.r.PathValue("file")
	data, err := files.ReadFile("static/" + name)
	if err != nil {
		return contracts.NotFound.Errorf("there is no such file")
	}
	v.w.Header().Set("Cache-Control", "no-cache")
	if v.r.PathValue("version") == staticVersion() {
		v.w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	v.w.Header().Set("ETag", `"`+staticVersion()+`"`)
	http.ServeContent(v.w, v.r, name, time.Time{}, bytes.NewReader(data))
	return nil
}
