package app_test

import (
	"context"
	"errors"
	"io"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/platform/config"
)

func TestTheStoreAndTheScannerRefuseACallFromInsideAUnit(t *testing.T) {
	t.Parallel()
	f := newFixture(t, config.DriverFS)
	scanner := make(lenientScanner, 1)
	service, err := app.New(f.Services, f.Config, app.Deps{Store: f.spy, Scanner: scanner})
	require.NoError(t, err)
	feed := func(io.Writer) error { return nil }

	require.NoError(t, f.DB.Run(f.ctx, func(ctx context.Context) error {
		// By reflection, so that a method which the Store gains is tested too.
		for method := range reflect.TypeFor[app.Store]().Methods() {
			args := []reflect.Value{reflect.ValueOf(ctx)}
			for i := 1; i < method.Type.NumIn(); i++ {
				args = append(args, reflect.Zero(method.Type.In(i)))
			}
			results := reflect.ValueOf(service.Store).MethodByName(method.Name).Call(args)
			assert.Equal(t, txn.ErrInUnit, results[len(results)-1].Interface(), method.Name)
		}
		_, err := service.Scanner.Scan(ctx, feed)
		assert.ErrorIs(t, err, txn.ErrInUnit)
		assert.NotEmpty(t, service.Scanner.State(ctx).Problem)
		assert.ErrorIs(t, app.NewBackup(f.Config, f.spy).MarkStore(ctx, ids.New()), txn.ErrInUnit)
		assert.Empty(t, f.spy.drain())
		assert.Empty(t, scanner)

		txn.AfterCommit(ctx, func(ctx context.Context) {
			_, listErr := service.Store.List(ctx, "f/0")
			_, scanErr := service.Scanner.Scan(ctx, feed)
			assert.NoError(t, errors.Join(listErr, scanErr))
		})
		return nil
	}))
	assert.Len(t, scanner, 1, "after the commit it is asked")
}
