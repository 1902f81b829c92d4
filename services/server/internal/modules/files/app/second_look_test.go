package app_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/internal/platform/config"
)

func TestAPanicInASecondLookMarksThePhotoAndEndsThatLook(t *testing.T) {
	f := newFixture(t, config.DriverFS)
	fileID := f.whole(picturetest.JPEG(t, 8, 8, 1))
	f.check(fileID)
	require.Equal(t, 1, f.count(`WITH old AS (
		UPDATE files SET second_look_due = true, text_due_at = 'epoch' RETURNING id) SELECT count(*) FROM old`))
	// The first call reads the start of the file, and the second is that of the parser.
	f.spy.before("Open", func() { f.spy.before("Open", func() { panic("index out of range") }) })

	require.NoError(t, f.WorkTextBacklog(t.Context(), app.TextBacklogJob{}))
	file := f.file(fileID)
	require.True(t, file.LocationMayRemain)
	require.Equal(t, api.ScanStatusSkipped, file.ScanStatus)
	require.Equal(t, api.TextStatusUnsupported, file.TextStatus)
	require.Zero(t, f.count(`SELECT count(*) FROM files WHERE second_look_due OR text_due_at IS NOT NULL`))
}

func TestASecondLookThatKeepsEndingTheProcessIsGivenUp(t *testing.T) {
	f := newFixture(t, config.DriverFS)
	fileID := f.whole(picturetest.JPEG(t, 8, 8, 1))
	f.check(fileID)
	look := func() (returned bool) {
		require.Equal(t, 1, f.count(`WITH old AS (
			UPDATE files SET second_look_due = true, text_due_at = 'epoch' RETURNING id) SELECT count(*) FROM old`))
		f.spy.before("Open", runtime.Goexit)
		var looking sync.WaitGroup
		looking.Go(func() { returned = f.ExtractText(t.Context(), app.ExtractJob{FileID: fileID}) == nil })
		looking.Wait()
		return returned
	}
	for range f.Config.File.Scan.AttemptsMax {
		require.False(t, look())
	}
	require.True(t, look())
	require.True(t, f.file(fileID).LocationMayRemain)
	require.Zero(t, f.count(`SELECT count(*) FROM files WHERE second_look_due OR text_due_at IS NOT NULL`))
}
