package app

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// A socket is authenticated once, by its request. After that it remembers under which permission version its
// credential was last found valid, and when that ends. Once the version has risen, the tail checks the credentials of
// all sockets with one query and loads the rights of their holders with two more. A socket that the tail has missed,
// because it has just joined or has read a newer version for its catch-up, checks itself in the same way.

// validity is the result of the last check of a socket's credential.
type validity struct {
	// version is the permission version under which it was checked.
	version int64
	revoked bool
	// end is when the credential or its holder's account ends, or zero for never.
	end time.Time
}

// adopt makes the versions of ctx those by which frames are judged. No frame is written until the sockets have been
// checked under them, so that they do not each run queries of their own.
func (t *Tail) adopt(ctx context.Context) error {
	versions := authorize.VersionOf(ctx)
	if versions == t.rechecked {
		return nil
	}
	t.mu.Lock()
	sockets := slices.Collect(maps.Keys(t.sockets))
	t.mu.Unlock()
	t.versionsMu.Lock()
	defer t.versionsMu.Unlock()
	t.versions = versions
	if err := t.s.recheck(ctx, sockets...); err != nil {
		return err
	}
	t.rechecked = versions
	return nil
}

func (t *Tail) currentVersions() authorize.Versions {
	t.versionsMu.RLock()
	defer t.versionsMu.RUnlock()
	return t.versions
}

// recheck checks those of the sockets that were last checked under an older permission version than that of ctx.
func (s *Service) recheck(ctx context.Context, sockets ...*socket) error {
	version := authorize.VersionOf(ctx).Permission
	var outdated []*socket
	var credentialIDs, principalIDs []ids.ID
	for _, c := range sockets {
		if c.validity.Load().version < version {
			outdated = append(outdated, c)
			credentialIDs = append(credentialIDs, c.caller.Credential.ID)
			principalIDs = append(principalIDs, c.caller.ID)
		}
	}
	if len(outdated) == 0 {
		return nil
	}
	ends, err := s.People.CheckCredentials(ctx, credentialIDs)
	if err != nil {
		return err
	}
	for _, c := range outdated {
		end, valid := ends[c.caller.Credential.ID]
		c.validity.Store(&validity{version: version, revoked: !valid, end: end})
	}
	return s.Authorizer.Preload(ctx, ids.Set(principalIDs))
}

// checkCredential returns a 401 if the socket's credential no longer holds under the pin of ctx.
func (c *socket) checkCredential(ctx context.Context) error {
	if err := c.s.recheck(ctx, c); err != nil {
		return err
	}
	if v := c.validity.Load(); v.revoked || !v.end.IsZero() && !c.s.Clock.Now().Before(v.end) {
		return errs.New(errs.Unauthenticated, "This token or login has expired or was revoked.")
	}
	return nil
}

// recordUse lets an open socket count as a use of its credential, which authenticating records.
func (c *socket) recordUse(ctx context.Context) {
	if _, err := c.s.as(authorize.WithVersion(ctx, c.s.Tail.currentVersions()), c.secret); err != nil {
		c.s.Logger.DebugContext(ctx, "cannot record the use of a socket's credential", "error", err)
	}
}
