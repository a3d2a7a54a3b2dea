package systemtest

import (
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/work"
)

func (w *planning) eraseLineages(ids ...string) {
	w.Helper()
	got(command.Call(w.ctx, w.private().Conn(), work.ReplannerErase, "admin", work.Erasure{At: w.clock.Now(), By: "admin", IDs: ids}))(w)
}
