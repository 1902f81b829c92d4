package config

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// syntax says how the values of one Go type are written.
type syntax struct {
	name  string // in the reference
	want  string // completes "must be"
	parse func(text string) (value any, ok bool)
}

var syntaxes = map[reflect.Type]syntax{
	reflect.TypeFor[string]():  {"text", "text", func(s string) (any, bool) { return s, true }},
	reflect.TypeFor[bool]():    {"boolean", "true or false", parseBool},
	reflect.TypeFor[int]():     {"count", "a whole number", parseCount},
	reflect.TypeFor[float64](): {"number", "a number such as 2.5", parseNumber},
	reflect.TypeFor[int64]():   {"size", "a size such as 4096 or 8MiB", parseSize},
	reflect.TypeFor[time.Duration](): {
		"duration",
		"a duration with a unit (ms, s, m or h), such as 90s",
		parseDuration,
	},
	reflect.TypeFor[netip.Prefix](): {"network", "an IP address or a network such as 10.0.0.0/8", parseNetwork},
}

// syntax is that of the key's value or, for a list, of one item.
func (k key) syntax() syntax {
	if format := k.tag.Get("format"); format != "" {
		return formats[format]
	}
	if k.isList() {
		return syntaxes[k.typ.Elem()]
	}
	return syntaxes[k.typ]
}

// parse reads one item and holds it against the key's tags. The error continues
// a sentence that starts with the key's name.
func (k key) parse(text string) (any, error) {
	if words := strings.Fields(k.tag.Get("oneof")); len(words) > 0 {
		if text = strings.ToLower(text); !slices.Contains(words, text) {
			return nil, errors.New("must be " + strings.Join(words, " or "))
		}
	}
	if k.isSecret() && text == mask {
		return text, nil // printed output must load again
	}
	syn := k.syntax()
	value, ok := syn.parse(text)
	if !ok {
		return nil, errors.New("must be " + syn.want)
	}
	if limit := k.tag.Get("min"); limit != "" {
		if bound, _ := syn.parse(limit); magnitude(value) < magnitude(bound) {
			return nil, fmt.Errorf("must be at least %s", limit)
		}
	}
	if limit := k.tag.Get("max"); limit != "" {
		if bound, _ := syn.parse(limit); magnitude(value) > magnitude(bound) {
			return nil, fmt.Errorf("must be at most %s", limit)
		}
	}
	return value, nil
}

func magnitude(number any) float64 {
	return reflect.ValueOf(number).Convert(reflect.TypeFor[float64]()).Float()
}

func parseBool(text string) (any, bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return nil, false
}

// parseCount stays within 32 bits, so that a count fits an SQL integer.
func parseCount(text string) (any, bool) {
	n, err := strconv.ParseInt(text, 10, 32)
	return int(n), err == nil
}

func parseNumber(text string) (any, bool) {
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
}

// sizeShape keeps out what humanize would misread: it takes "1,5MiB" for 15MiB,
// and "0.5" for 0, which turns a quota off.
var sizeShape = regexp.MustCompile(`^\d+$|^\d+(\.\d+)? *[A-Za-z]+$`)

func parseSize(text string) (any, bool) {
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt64 || !sizeShape.MatchString(text) {
		return nil, false
	}
	return int64(n), true
}

func parseDuration(text string) (any, bool) {
	d, err := time.ParseDuration(text)
	return d, err == nil
}

func parseNetwork(text string) (any, bool) {
	if addr, err := netip.ParseAddr(text); err == nil {
		addr = addr.Unmap()
		return netip.PrefixFrom(addr, addr.BitLen()), true
	}
	prefix, err := netip.ParsePrefix(text)
	return prefix.Masked(), err == nil
}
