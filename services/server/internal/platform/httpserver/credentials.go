package httpserver

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/clientaddr"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/platform/apispec"
	"example.com/bothy/services/server/internal/platform/config"
)

const loginCookie = "bothy_login"

// admit authenticates a request and charges it to its rate limit. A caller
// without a valid credential is counted by address.
func (s *server) admit(
	ctx context.Context,
	w http.ResponseWriter,
	r *http.Request,
	op *apispec.Operation,
) (context.Context, error) {
	_, fromCookie := credential(r)
	if fromCookie || op.Public() {
		if err := s.checkOrigin(r); err != nil {
			return nil, err
		}
	}
	if op.Public() {
		// Many people share an address in an office, so only their failures have the strict rate.
		caller := anonymousCaller{network: s.clientNetwork(r), purpose: op.ID}
		if err := s.limits.check(anonymous, caller); err != nil {
			return nil, err
		}
		return clientaddr.With(ctx, caller.network), s.limits.take(read, caller)
	}
	ctx, err := s.authenticate(ctx, w, r)
	if err != nil {
		return nil, err
	}
	return ctx, s.limits.take(op.RateClass, actor.From(ctx).ID)
}

// countFailure charges a public operation that the caller got wrong to the address that admit has found.
func (s *server) countFailure(admitted context.Context, op *apispec.Operation, err error) {
	refusal, refused := errors.AsType[*errs.Error](err)
	// Hanging up counts too, because the server may have hashed a password by then.
	if refused && refusal.Code != errs.Unavailable || errors.Is(err, context.Canceled) {
		s.limits.charge(anonymous, anonymousCaller{network: clientaddr.From(admitted), purpose: op.ID})
	}
}

// authenticate finds the caller, and pins the permission version that the request is decided by.
func (s *server) authenticate(
	ctx context.Context,
	w http.ResponseWriter,
	r *http.Request,
) (_ context.Context, err error) {
	class, purpose := anonymous, unknownCaller
	if secret, _ := credential(r); secret == "" {
		// Every browser asks once before it shows the sign-in form. That guesses nothing and costs no query.
		class, purpose = read, signedOut
		err = errs.New(errs.Unauthenticated, "Send a token in the header Authorization: Bearer <token>.")
	} else if strings.ContainsAny(secret, `"'“”`) {
		err = errs.New(errs.Unauthenticated, "Send the token without quotes around it.")
	} else if ctx, err = s.Version.PinLeased(ctx); err == nil {
		var caller actor.Actor
		caller, err = s.Authenticate(ctx, secret)
		ctx = actor.With(ctx, caller)
	}
	if errs.Is(err, errs.Unauthenticated) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return nil, cmp.Or(s.limits.take(class, anonymousCaller{network: s.clientNetwork(r), purpose: purpose}), err)
	}
	return ctx, err
}

func credential(r *http.Request) (secret string, fromCookie bool) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token), false
	}
	if cookie, err := r.Cookie(loginCookie); err == nil {
		return cookie.Value, true
	}
	return "", false
}

// checkOrigin refuses what another site makes a browser send. SameSite alone
// would let in other ports and subdomains of the same site.
func (s *server) checkOrigin(r *http.Request) error {
	checked := *r
	if r.Header.Get("Upgrade") != "" {
		checked.Method = http.MethodPost // an upgrade is a GET, but its opener can read and write
	}
	if s.origins.Check(&checked) != nil {
		return errs.New(errs.Forbidden, "This request comes from another origin. "+
			"Behind a proxy, set http.public_url to the address in the browser.").Because("cross_origin")
	}
	return nil
}

// Credential returns the token or login secret of the request being answered.
func Credential(ctx context.Context) string {
	secret, _ := credential(Request(ctx))
	return secret
}

// LoginCookie returns the Set-Cookie value that keeps a browser signed in with
// secret. An empty secret removes the cookie.
func LoginCookie(ctx context.Context, auth config.Auth, listener config.HTTP, secret string) string {
	maxAge := int(auth.LoginTTL.Seconds())
	if secret == "" {
		maxAge = -1
	}
	// Browsers name their origin on every POST, also through a proxy that ends TLS.
	https := strings.HasPrefix(cmp.Or(Request(ctx).Header.Get("Origin"), listener.PublicURL), "https://")
	cookie := http.Cookie{ //nolint:gosec // Secure is set under https; a browser would drop such a cookie under http.
		Name: loginCookie, Value: secret, Path: "/", MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: https,
	}
	return cookie.String()
}
