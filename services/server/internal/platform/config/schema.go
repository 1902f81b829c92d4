package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// envPrefix starts the name of every variable that sets a key.
const envPrefix = "BOTHY_"

// key is one leaf of [Config].
type key struct {
	name        string // dotted, as in "file.scan.mode"
	index       []int  // for reflect.Value.FieldByIndex
	typ         reflect.Type
	tag         reflect.StructTag
	defaultText string
	doc         string
}

// schema lists the keys in the order of their fields.
var schema = keysOf(reflect.TypeFor[Config](), reflect.StructField{}, "")

// keysOf flattens a section. parent is the field that holds it, with its full index.
func keysOf(section reflect.Type, parent reflect.StructField, prefix string) []key {
	inherited := map[string]string{}
	for pair := range strings.FieldsSeq(parent.Tag.Get("default")) {
		name, value, _ := strings.Cut(pair, "=")
		inherited[name] = value
	}
	var keys []key
	for field := range section.Fields() {
		name := field.Tag.Get("key")
		field.Index = slices.Concat(parent.Index, field.Index)
		if field.Type.Kind() == reflect.Struct {
			keys = append(keys, keysOf(field.Type, field, prefix+name+".")...)
			continue
		}
		k := key{
			name: prefix + name, index: field.Index, typ: field.Type, tag: field.Tag,
			defaultText: field.Tag.Get("default"), doc: field.Tag.Get("doc"),
		}
		// A type that serves several sections learns its purpose from each.
		if value, ok := inherited[name]; ok {
			k.defaultText, k.doc = value, parent.Tag.Get("doc")+" "+k.doc
		}
		keys = append(keys, k)
	}
	return keys
}

// Default returns the built-in settings. DataDir and File.FS.Root stay empty:
// they depend on the user, and [Load] fills them.
func Default() Config {
	var cfg Config
	for _, k := range schema {
		if err := k.set(&cfg, nil); err != nil {
			panic(fmt.Sprintf("config: the default of %s %v", k.name, err))
		}
	}
	return cfg
}

func (k key) field(cfg *Config) reflect.Value {
	return reflect.ValueOf(cfg).Elem().FieldByIndex(k.index)
}

func (k key) envName() string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(k.name, ".", "__"))
}

func (k key) isList() bool   { return k.typ.Kind() == reflect.Slice }
func (k key) isPath() bool   { return k.tag.Get("format") == "path" }
func (k key) isSecret() bool { return k.tag.Get("secret") == "true" }

// split turns the text of a value into items: none if it is blank, and for a
// list those between the commas.
func (k key) split(text string) []string {
	parts := []string{text}
	if k.isList() {
		parts = strings.Split(text, ",")
	}
	var items []string
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			items = append(items, part)
		}
	}
	return items
}

// set stores the items in cfg, or the default if there are none.
func (k key) set(cfg *Config, items []string) error {
	if len(items) == 0 {
		items = k.split(k.defaultText)
	}
	value := reflect.Zero(k.typ)
	for i, text := range items {
		item, err := k.parse(text)
		switch {
		case err != nil && k.isList():
			return fmt.Errorf("item %d %w", i+1, err)
		case err != nil:
			return err
		case k.isList():
			value = reflect.Append(value, reflect.ValueOf(item))
		default:
			value = reflect.ValueOf(item)
		}
	}
	k.field(cfg).Set(value)
	return nil
}
