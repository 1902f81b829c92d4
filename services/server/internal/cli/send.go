package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"example.com/bothy/services/server/client"
)

type sendCommand struct {
	serverFlags
	To             string        `placeholder:"SPACE/CHANNEL" help:"The channel. In a forum, the message opens a post."`
	Thread         client.ID     `placeholder:"ID" help:"A thread, or a message to answer in a thread under it."`
	Title          string        `help:"The title of a new forum post."`
	Files          []string      `name:"file" short:"f" sep:"none" placeholder:"FILE" help:"Attach a file; - is standard input. May be repeated."`
	Name           string        `default:"output.txt" help:"The name of standard input when it becomes a file."`
	Key            string        `help:"Any text that names this message, such as the id of a CI job. Sending it again posts nothing new."`
	JSON           bool          `name:"json" help:"Print the message as JSON instead of its id."`
	RetryFor       time.Duration `default:"1m" help:"How long to keep trying while the server is away."`
	MaxInput       byteSize      `default:"1GiB" placeholder:"1GiB" help:"The most to read from a pipe."`
	RefuseLocation bool          `help:"Wait for the check of the files, and send nothing if one may reveal a location."`
	Text           []string      `arg:"" optional:"" help:"The text, in Markdown. Default: standard input, which is attached as a file if it is too long or no text."`
}

func (c *sendCommand) Run(ctx context.Context, p *process) (err error) {
	if c.To == "" && c.Thread == uuid.Nil {
		return usagef("say where to send with --to SPACE/CHANNEL or --thread ID")
	}
	conn, err := c.connect()
	if err != nil {
		return err
	}
	conn = withRetry(conn, p, c.RetryFor)
	var input sendInput
	defer func() { err = errors.Join(err, input.close()) }()
	// Input goes first, so that a refusal does not break the pipe of the job that is writing it.
	if err := input.read(ctx, c, p.Stdin); err != nil {
		return err
	}
	to, err := c.destination(ctx, conn)
	if err != nil {
		return err
	}
	message, media, err := c.send(ctx, conn, p, to, input)
	if client.Is(err, "idempotency_key_reuse") {
		return fmt.Errorf(
			"nothing was sent, because --key was used here before, for another message or more than a day ago: %w",
			err,
		)
	} else if err != nil {
		return err
	}
	if message.TriggerState == client.TriggerStateFailed {
		fmt.Fprintf(p.Stderr,
			"bothy: the message was sent, but no agent will answer it: %s\n", message.TriggerStateReason)
	}
	if c.JSON {
		err = json.NewEncoder(p.Stdout).Encode(message)
	} else {
		_, err = fmt.Fprintln(p.Stdout, message.ID)
	}
	for _, warning := range conn.LocationWarnings(ctx, media...) {
		fmt.Fprintln(p.Stderr, "bothy:", warning)
	}
	return err
}

// send uploads and posts. media are the files that may turn out to keep a location.
func (c *sendCommand) send(
	ctx context.Context,
	conn *client.Conn,
	p *process,
	to destination,
	input sendInput,
) (message client.Message, media []client.File, err error) {
	request := client.MessageCreate{ContentMd: input.text}
	var key string
	if c.Key != "" {
		key = fmt.Sprint(cmp.Or(to.threadID, to.channelID), " ", c.Key)
		request.ClientMsgID = idFromKey(key)
	}
	attach := func(upload client.Upload) error {
		if to.channelID == uuid.Nil {
			return usagef("to attach files, a token without the scope messages:read needs --to besides --thread")
		} else if key != "" {
			upload.Key = fmt.Sprint(len(request.AttachmentFileIDs), " ", key)
		}
		bar := newProgressBar(p.Stderr, upload)
		upload.Progress = bar.show
		file, err := conn.Upload(ctx, to.channelID, upload)
		if bar.end(); err != nil {
			return fmt.Errorf("cannot upload %q: %w", upload.Name, err)
		}
		request.AttachmentFileIDs = append(request.AttachmentFileIDs, file.ID)
		if c.RefuseLocation {
			return refuseLocation(ctx, conn, file, c.RetryFor)
		} else if upload.MayHoldLocation() {
			media = append(media, file)
		}
		return nil
	}
	post := func() (client.Message, error) {
		if to.threadID == uuid.Nil {
			return conn.OpenThread(ctx, to.channelID, client.ThreadCreate{Title: client.Clean(c.Title)}, request)
		}
		return conn.Send(ctx, to.threadID, request)
	}

	for _, upload := range input.files {
		if err := attach(upload); err != nil {
			return client.Message{}, nil, err
		}
	}
	if !input.notText {
		if message, err := post(); input.asFile.Size == 0 || !client.RefusesText(err) {
			return message, media, err
		}
	}
	fmt.Fprintf(p.Stderr, "bothy: the input is too long for a message or is no text, so it is attached as %q\n", c.Name)
	request.ContentMd = ""
	if err := attach(input.asFile); err != nil {
		return client.Message{}, nil, err
	}
	message, err = post()
	return message, media, err
}

// idFromKey returns the same client_msg_id for the same key. It has the form
// of a UUIDv7, whose time the server does not judge.
func idFromKey(key string) client.ID {
	return uuid.NewHash(sha256.New(), uuid.Nil, []byte(key), 7)
}

// destination has no threadID for a new forum post, and no channelID if the token cannot look it up.
type destination struct{ channelID, threadID client.ID }

func (c *sendCommand) destination(ctx context.Context, conn *client.Conn) (to destination, _ error) {
	if c.To != "" {
		place, err := conn.FindChannel(ctx, c.To)
		if err != nil {
			return to, err
		}
		to = destination{place.Channel.ID, place.Channel.MainThreadID}
	}
	if c.Title != "" && (to.threadID != uuid.Nil || c.Thread != uuid.Nil) {
		return to, usagef("--title is only for a new post in a forum")
	} else if c.Thread == uuid.Nil {
		return to, nil
	}
	var message client.Message
	thread, err := client.OK(conn.GetThreadWithResponse(ctx, c.Thread))
	if client.Is(err, "not_found") {
		if message, err = client.OK(conn.GetMessageWithResponse(ctx, c.Thread)); err == nil {
			thread, err = client.OK(conn.GetThreadWithResponse(ctx, message.ThreadID))
		}
	}
	switch {
	case client.Is(err, "scope_missing"):
		return destination{to.channelID, c.Thread}, nil
	case err != nil:
		return to, fmt.Errorf("--thread %s: %w", c.Thread, err)
	case c.To != "" && thread.ChannelID != to.channelID:
		return to, usagef("--thread is not in %q", c.To)
	case message.ID != uuid.Nil && thread.Kind == client.ThreadKindMain:
		thread, err = threadUnder(ctx, conn, message)
	}
	return destination{thread.ChannelID, thread.ID}, err
}

func threadUnder(ctx context.Context, conn *client.Conn, parent client.Message) (client.Thread, error) {
	created, err := client.Stored(
		conn.CreateThreadWithResponse(
			ctx,
			parent.ChannelID,
			nil,
			client.ThreadCreate{ParentMessageID: parent.ID},
			client.Repeatable,
		),
	)
	if !client.Is(err, "thread_exists") {
		return created.Thread, err
	}
	page, err := client.OK(
		conn.ListThreadMessagesWithResponse(
			ctx,
			parent.ThreadID,
			&client.ListThreadMessagesParams{AfterSeq: new(parent.ThreadSeq - 1), Limit: new(1)},
		),
	)
	if err != nil {
		return client.Thread{}, err
	} else if len(page.Threads) == 0 {
		return client.Thread{}, errors.New(
			"the thread under that message has moved to a channel that this token cannot read",
		)
	}
	return page.Threads[0], nil
}
