package app

import (
	"context"
	"io"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// guardedStore refuses every call from inside a unit of work. It does not embed the Store, so that a new method
// cannot get past it.
type guardedStore struct{ store Store }

func (g guardedStore) Put(ctx context.Context, key string, body io.Reader, size int64) error {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return err
	}
	return g.store.Put(ctx, key, body, size)
}

func (g guardedStore) Open(ctx context.Context, key string) (io.ReadSeekCloser, error) {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return nil, err
	}
	return g.store.Open(ctx, key)
}

func (g guardedStore) List(ctx context.Context, prefix string) ([]domain.StoredObject, error) {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return nil, err
	}
	return g.store.List(ctx, prefix)
}

func (g guardedStore) DeleteExcept(ctx context.Context, fileID ids.ID, keep []string) error {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return err
	}
	return g.store.DeleteExcept(ctx, fileID, keep)
}

func (g guardedStore) ListZips(ctx context.Context) ([]ids.ID, error) {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return nil, err
	}
	return g.store.ListZips(ctx)
}

func (g guardedStore) DeleteZip(ctx context.Context, id ids.ID) error {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return err
	}
	return g.store.DeleteZip(ctx, id)
}

func (g guardedStore) BeginParts(ctx context.Context, fileID ids.ID) (string, error) {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return "", err
	}
	return g.store.BeginParts(ctx, fileID)
}

func (g guardedStore) PutPart(
	ctx context.Context, upload domain.Upload, part domain.Part, body io.Reader,
) (string, error) {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return "", err
	}
	return g.store.PutPart(ctx, upload, part, body)
}

func (g guardedStore) Join(ctx context.Context, upload domain.Upload, parts []domain.Part, w io.Writer) error {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return err
	}
	return g.store.Join(ctx, upload, parts, w)
}

func (g guardedStore) Peek(ctx context.Context, upload domain.Upload, parts []domain.Part, w io.Writer) error {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return err
	}
	return g.store.Peek(ctx, upload, parts, w)
}

func (g guardedStore) DiscardParts(ctx context.Context, upload domain.Upload) error {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return err
	}
	return g.store.DiscardParts(ctx, upload)
}

// guardedScanner is the same for a Scanner.
type guardedScanner struct{ scanner Scanner }

func (g guardedScanner) State(ctx context.Context) domain.ScannerState {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return domain.ScannerState{Problem: "The virus scanner was not asked.", Cause: err.Error()}
	}
	return g.scanner.State(ctx)
}

func (g guardedScanner) Scan(ctx context.Context, feed func(io.Writer) error) (domain.Verdict, error) {
	if err := txn.RefuseInUnit(ctx); err != nil {
		return domain.Verdict{}, err
	}
	return g.scanner.Scan(ctx, feed)
}
