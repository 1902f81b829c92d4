package config

import (
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// mask stands for a secret. It is a value rather than an omission, so that a
// printed file fails to connect instead of falling back to the private database.
const mask = "********"

// Print writes every key as YAML that [Load] accepts. Secrets that are set are masked.
func (c Config) Print(w io.Writer) error {
	root := &yaml.Node{Kind: yaml.MappingNode}
	for _, k := range schema {
		node := root
		for name := range strings.SplitSeq(k.name, ".") {
			node = child(node, name)
		}
		switch value := k.field(&c); {
		case k.isSecret() && !value.IsZero():
			*node = *scalar(reflect.ValueOf(mask))
		case k.isList():
			node.Kind, node.Style = yaml.SequenceNode, yaml.FlowStyle
			for _, item := range value.Seq2() {
				node.Content = append(node.Content, scalar(item))
			}
		default:
			*node = *scalar(value)
		}
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		return fmt.Errorf("print configuration: %w", err)
	}
	return encoder.Close()
}

// child returns the entry of a mapping, and adds it if needed. The keys of one
// section follow each other, so only the last entry can match.
func child(mapping *yaml.Node, name string) *yaml.Node {
	if n := len(mapping.Content); n == 0 || mapping.Content[n-2].Value != name {
		mapping.Content = append(mapping.Content, scalar(reflect.ValueOf(name)), &yaml.Node{Kind: yaml.MappingNode})
	}
	return mapping.Content[len(mapping.Content)-1]
}

func scalar(value reflect.Value) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch v := value.Interface().(type) {
	case string:
		node.SetString(v)
	case int64:
		node.Value = formatSize(v)
	case time.Duration:
		node.Value = formatDuration(v)
	default:
		node.Value = fmt.Sprint(v)
	}
	return node
}

// formatSize uses the largest unit that loses nothing.
func formatSize(n int64) string {
	unit := ""
	for _, next := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if n == 0 || n%1024 != 0 {
			break
		}
		n, unit = n/1024, next
	}
	return strconv.FormatInt(n, 10) + unit
}

// formatDuration writes 24h where Go writes 24h0m0s.
func formatDuration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
