package s3

import (
	"context"

	"github.com/minio/minio-go/v7"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// ListZips implements app.Store. It also finds those of which only old versions are left.
func (s *Store) ListZips(ctx context.Context) ([]ids.ID, error) {
	objects, err := s.list(ctx, minio.ListObjectsOptions{Prefix: domain.ZipsFolder})
	if err != nil {
		return nil, translate(err)
	}
	versions, err := s.list(ctx, minio.ListObjectsOptions{Prefix: domain.ZipsFolder, WithVersions: true})
	if err != nil && !refused(ctx, err) {
		return nil, translate(err)
	}
	var found []ids.ID
	for _, object := range append(objects, versions...) {
		if id := domain.ZipOf(object.Key); id != ids.None {
			found = append(found, id)
		}
	}
	return ids.Set(found), nil
}

// DeleteZip implements app.Store.
func (s *Store) DeleteZip(ctx context.Context, id ids.ID) error {
	return s.deleteUnder(ctx, domain.ZipKey(id), nil)
}
