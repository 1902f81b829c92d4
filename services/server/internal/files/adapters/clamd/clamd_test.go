package clamd_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/files/adapters/clamd"
	"example.com/bothy/services/server/internal/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/files/domain"
	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/platform/config"
)

func scanOf(t *testing.T, scanner *clamd.Scanner, content []byte) domain.Verdict {
	t.Helper()
	verdict, err := scanner.Scan(t.Context(), func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	require.NoError(t, err)
	return verdict
}

func outside(server clamdtest.Server, now clock.Clock) *clamd.Scanner {
	settings := config.Default().File.Scan
	settings.ClamdAddress = server.Address()
	return clamd.Outside(settings, now)
}

func TestFakeAndRealAgree(t *testing.T) {
	t.Parallel()
	for _, server := range []clamdtest.Server{clamdtest.NewFake(t), clamdtest.NewReal(t)} {
		scanner := outside(server, clock.NewFake())
		require.Empty(t, scanner.State(t.Context()).Problem)
		require.Equal(t, domain.Clean, scanOf(t, scanner, []byte("Minutes of the meeting")).Finding)
		require.Equal(t, domain.Encrypted, scanOf(t, scanner, clamd.EncryptedZip()).Finding)
		require.Equal(t, domain.OverLimit, scanOf(t, scanner, clamd.NestedZip()).Finding)
		verdict := scanOf(t, scanner, clamd.EICAR())
		require.Equal(t, domain.Infected, verdict.Finding)
		require.Contains(t, verdict.Detail, clamd.TestSignature)

		server.Stop()
		require.Equal(t, domain.NoAnswer, scanOf(t, scanner, clamd.EICAR()).Finding)
		require.Contains(t, scanner.State(t.Context()).Problem, "file.scan.clamd_address")
		server.Start()
		require.Empty(t, scanner.State(t.Context()).Problem)
	}
}

func TestProbesNameTheSettingToChange(t *testing.T) {
	t.Parallel()
	for setting, other := range map[string]string{"AlertEncrypted": "AlertExceedsMax", "AlertExceedsMax": "AlertEncrypted"} {
		problem := outside(clamdtest.NewReal(t, setting+" no"), clock.NewFake()).State(t.Context()).Problem
		require.Contains(t, problem, setting+" yes")
		require.NotContains(t, problem, other)
	}
}
