package app_test

import (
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
