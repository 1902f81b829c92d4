package demo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
)

const (
	sceneTimeout = time.Minute
	pollInterval = 20 * time.Millisecond
	question     = "@lotse look at this"
)

// scene is one file that Alex sends to Lotse, and how that must end.
type scene struct {
	title, name string
	content     []byte
	verdict     client.ScanStatus
	// proof is what Lotse's reply must contain.
	proof string
}

func scenes() []scene {
	report := []byte("quarter,opened,closed\nQ1,412,398\nQ2,377,381\nQ3,450,429\n")
	return []scene{
		{"A harmless file", "tickets.csv", report, client.ScanStatusClean, fmt.Sprintf("%x", sha256.Sum256(report))},
		{
			"The EICAR test file, which every scanner treats as a virus",
			"eicar.txt",
			clamd.EICAR(),
			client.ScanStatusInfected,
			"file_blocked",
		},
	}
}

func (d demo) step(who, format string, args ...any) {
	d.out.Printf("  %-6s %s", who, strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n         "))
}

func (d demo) perform(ctx context.Context, t team, s scene) error {
	ctx, cancel := context.WithTimeout(ctx, sceneTimeout)
	defer cancel()
	d.out.Print("\n", s.title)
	file, run, err := d.ask(ctx, t, s)
	if err != nil {
		return err
	}
	for run.FinishedAt.IsZero() {
		time.Sleep(pollInterval)
		if run, err = client.OK(t.api.GetRunWithResponse(ctx, run.ID)); err != nil {
			return fmt.Errorf("wait for the end of the run: %w", err)
		}
	}
	if run.State != client.RunStateCompleted {
		return fmt.Errorf("the run ended as %s: %s", run.State, cmp.Or(run.Detail, run.StateReason))
	}
	reply, err := client.OK(t.api.GetMessageWithResponse(ctx, run.ReplyMessageID))
	if err != nil {
		return err
	}
	d.step("Alex", "reads Lotse's answer in the thread:\n> %s",
		strings.ReplaceAll(strings.ReplaceAll(reply.ContentMd, "\n\n", "\n"), "\n", "\n> "))
	if file, err = client.OK(t.api.GetFileWithResponse(ctx, file.ID)); err != nil {
		return err
	}
	if file.ScanStatus != s.verdict || !strings.Contains(reply.ContentMd, s.proof) {
		return fmt.Errorf("the file is %s; it should be %s, and the answer should contain %s",
			file.ScanStatus, s.verdict, s.proof)
	}
	return nil
}

// ask sends the file and shows that the run waits for its check.
func (d demo) ask(ctx context.Context, t team, s scene) (file client.File, run client.Run, err error) {
	defer d.Jobs.Pause()()
	if file, err = t.api.Upload(ctx, t.channel.ID, client.BytesUpload(s.name, s.content)); err != nil {
		return file, run, err
	}
	d.step("Alex", "uploads %s, %d bytes. Its check is %s.", s.name, file.SizeBytes, file.ScanStatus)
	message, err := t.api.Send(ctx, t.channel.MainThreadID, client.MessageCreate{
		ContentMd: question, AttachmentFileIDs: []client.ID{file.ID},
	})
	if err != nil {
		return file, run, err
	}
	d.step("Alex", "sends %q with it.", question)
	runs, err := client.OK(t.api.ListRunsWithResponse(ctx, &client.ListRunsParams{MessageID: &message.ID}))
	if err != nil {
		return file, run, err
	}
	if len(runs.Items) != 1 || runs.Items[0].State != client.RunStateQueued ||
		runs.Items[0].InvocationHeldUntil.IsZero() {
		return file, run, fmt.Errorf("one run should wait for the check, but there is %+v", runs.Items)
	}
	d.step("Bothy", "holds the run until the file is checked. Lotse's long poll stays open.")
	d.step("clamd", "gets the file now. (The demo paused the check, which would be over before the message is sent.)")
	return file, runs.Items[0], nil
}
