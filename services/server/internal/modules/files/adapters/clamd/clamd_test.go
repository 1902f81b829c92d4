package clamd_test

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/modules/files/domain"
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

func TestTrustEndsWithTimeAndWithFailure(t *testing.T) {
	t.Parallel()
	fake, now := clamdtest.NewFake(t), clock.NewFake()
	scanner := outside(fake, now)
	require.Equal(
		t,
		time.Date(2025, time.July, 15, 8, 30, 0, 0, time.Local).UTC(),
		scanner.State(t.Context()).SignaturesAt,
	)

	fake.Answer(func([]byte) string { return "stream: OK" })
	require.Empty(t, scanner.State(t.Context()).Problem, "the probes are not sent for every file")
	now.Advance(config.Default().File.Scan.ProbeInterval)
	require.Contains(t, scanner.State(t.Context()).Problem, "EICAR")

	fake.Answer(clamdtest.Judge)
	require.Empty(t, scanner.State(t.Context()).Problem)
	fake.Answer(func([]byte) string { return "" })
	require.Equal(t, domain.Failed, scanOf(t, scanner, []byte("x")).Finding)
	require.Contains(t, scanner.State(t.Context()).Problem, "fails on the test files")
}

func TestASlowScannerGivesNoVerdict(t *testing.T) {
	t.Parallel()
	fake := clamdtest.NewFake(t)
	fake.Answer(func([]byte) string {
		<-t.Context().Done()
		return "stream: OK"
	})
	scanner := clamd.Outside(config.Scan{ClamdAddress: fake.Address(), Timeout: time.Millisecond}, clock.NewFake())
	require.Equal(t, domain.NoAnswer, scanOf(t, scanner, []byte("x")).Finding)
}

var replies = map[string]domain.Finding{
	"stream: OK":                                           domain.Clean,
	"stream: Win.Test.EICAR_HDB-1 FOUND":                   domain.Infected,
	"stream: OK FOUND":                                     domain.Infected,
	"stream: Heuristics.Encrypted.PDF FOUND":               domain.Encrypted,
	"stream: Heuristics.Limits.Exceeded.MaxScanTime FOUND": domain.OverLimit,
	"stream: Heuristics.Zip.OverlappingFiles FOUND":        domain.OverLimit,
	"stream: Heuristics.OLE2.ContainsMacros.VBA FOUND":     domain.Suspicious,
	"stream: BC.Heuristic.Trojan.SusPacked.BF-6.B FOUND":   domain.Suspicious,
	"stream: PUA.Win.Packer.Upx-6 FOUND":                   domain.Suspicious,
	"stream: Win.Trojan.PAPUA.A FOUND":                     domain.Infected,
	"INSTREAM size limit exceeded. ERROR":                  domain.OverLimit,
	"stream: Can't allocate memory ERROR":                  domain.Failed,
	"stream: OK\nstream: Bad FOUND":                        domain.Failed,
	"stream: NOT OK":                                       domain.Failed,
	"stream: \xff FOUND":                                   domain.Failed,
	"OK":                                                   domain.Failed,
	"":                                                     domain.Failed,
}

func TestParseReply(t *testing.T) {
	t.Parallel()
	for reply, want := range replies {
		require.Equal(t, want, clamd.ParseReply(reply).Finding, "%q", reply)
	}
}

func FuzzParseReply(f *testing.F) {
	for reply := range replies {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		verdict := clamd.ParseReply(reply)
		require.Equal(t, reply == "stream: OK", verdict.Finding == domain.Clean)
		require.NotEqual(t, domain.Skipped, verdict.Finding)
		require.Regexp(t, `^[ -~]*$`, verdict.Detail, "it goes into the audit log")
	})
}
