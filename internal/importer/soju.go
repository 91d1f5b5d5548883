package importer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/importer/sojudb"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/textio"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A SojuResult counts what importing the messages of one soju database did.
type SojuResult struct {
	// Skipped counts rows that hold no message which Sluice stores, or no time.
	Added, Duplicates, Skipped int
}

// importSoju adds what soju's database holds, and notes that in result.
func (im Import) importSoju(ctx context.Context, path string, result *Result) (err error) {
	if im.Network != "" || im.Buffer != "" {
		return errors.New("soju's database names its own networks and buffers; leave out --network and --buffer")
	}
	db, err := sojudb.Open(ctx, path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	users, err := db.Users(ctx)
	if err != nil {
		return err
	}
	if im.User != "" && len(users) != 1 {
		return fmt.Errorf("it has %s, but --user can rename only one; leave it out", textio.Count(len(users), "user"))
	}
	copier := messageCopier{run: im.run, db: db, progress: im.Progress}
	if copier.total, err = db.CountMessages(ctx); err != nil {
		return err
	}
	config, err := im.run.addConfig(ctx, storeSojuConfig{im.run.ticket, users, im.User})
	if err != nil {
		return err
	}
	result.Configs = append(result.Configs, config)
	// Only the networks that were added, or were there, get messages.
	listed := map[int64]ConfigItem{}
	for _, item := range config.Items {
		if item.Network != "" {
			listed[item.SojuID] = item
		}
	}
	for _, u := range users {
		for _, n := range u.Networks {
			if item, ok := listed[n.ID]; ok {
				if err := copier.copyNetwork(ctx, n, item); err != nil {
					return err
				}
			}
		}
	}
	copier.report(copier.total)
	result.Soju = append(result.Soju, copier.SojuResult)
	return nil
}

// A messageCopier stores soju's messages in batches, so that its memory does not grow with their number.
type messageCopier struct {
	SojuResult
	run      *run
	db       *sojudb.DB
	progress func(done, total int64)
	total    int64
}

func (c *messageCopier) report(done int64) {
	if c.progress != nil && c.total > 0 {
		c.progress(done, c.total)
	}
}

func (c *messageCopier) copyNetwork(ctx context.Context, n sojudb.Network, to ConfigItem) error {
	recorder := network.NewImportRecorder(storage.Network{OnConnect: n.ConnectCommands})
	batch := storeRecords{User: to.User, Network: to.Network, HasTargets: true}
	for _, target := range n.Targets {
		batch.Buffer = target.Name
		converter := newConverter(target.Name)
		err := c.db.Messages(ctx, target, func(line string, at time.Time) error {
			r, ok := converter.fromLine(recorder, line, at)
			if !ok {
				c.Skipped++
				return nil
			}
			if batch.Records = append(batch.Records, r); len(batch.Records) < batchSize {
				return nil
			}
			return c.flush(ctx, &batch)
		})
		if err == nil && len(batch.Records) > 0 {
			err = c.flush(ctx, &batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fromLine returns the record of a line as it came from a server. It reports false if that makes none.
func (c *converter) fromLine(recorder *network.ImportRecorder, line string, at time.Time) (storage.Record, bool) {
	m, err := ircmsg.ParseLine(line)
	if err != nil || at.IsZero() || !wire.IsWord(c.buffer) {
		return storage.Record{}, false
	}
	r := recorder.Record(m, at, c.state)
	if r.ID == "" {
		r.ID = c.idOf([]byte(r.Line+"\r\n"), at)
	}
	// An imported REDACT could erase a live message, which no undo would bring back. soju stores none.
	return r, r.Line != "" && r.Kind != 0 && r.Kind != storage.Redaction
}

func (c *messageCopier) flush(ctx context.Context, batch *storeRecords) error {
	stored, err := c.run.addRecords(ctx, *batch)
	if err != nil {
		return err
	}
	c.Added, c.Duplicates = c.Added+stored.Added, c.Duplicates+len(batch.Records)-stored.Added
	batch.Records = batch.Records[:0]
	c.report(int64(c.Added + c.Duplicates + c.Skipped))
	return nil
}
