package projectfile

import (
	"fmt"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// A reader stores the value of a key. Its errors quote no value, since one may be private.
type reader func(key string, value *yaml.Node) error

// names reads a list of names, or a single one.
func names(into *[]string) reader {
	return func(key string, list *yaml.Node) error {
		if isNull(list) {
			return nil
		}
		items := []*yaml.Node{list}
		if list.Kind == yaml.SequenceNode {
			items = list.Content
		}
		for _, item := range items {
			item = resolve(item)
			// A string such as "a, b" is a list that lacks its brackets.
			several := item == list && strings.ContainsFunc(item.Value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
			if !isText(item) || item.Value == "" || several || strings.Contains(item.Value, "=") {
				return errorAt(item, "%s takes a list of names with no values, such as [a, b]", key)
			}
			*into = append(*into, item.Value)
		}
		return nil
	}
}

// texts reads a mapping. Each value is the text that was typed, so 01234 keeps its zero.
func texts(into *map[string]string) reader {
	return func(key string, mapping *yaml.Node) error {
		*into = map[string]string{}
		return eachPair(key, mapping, func(name, value *yaml.Node) error {
			switch {
			case strings.Contains(name.Value, "="):
				return errorAt(name, "%s takes NAME: VALUE, not NAME=VALUE", key)
			case isNull(value):
				return errorAt(name, `%s has no value: write NAME: VALUE, with quotes around a value that is empty, is null or begins with #`, name.Value)
			case !isText(value):
				return errorAt(name, "the value of %s is not plain text: put quotes around it", name.Value)
			}
			(*into)[name.Value] = value.Value
			return nil
		})
	}
}

// eachPair visits a mapping, which may be null. It refuses a key that is repeated.
func eachPair(what string, mapping *yaml.Node, visit func(key, value *yaml.Node) error) error {
	if mapping.Kind != yaml.MappingNode && !isNull(mapping) {
		return errorAt(mapping, "%s takes lines of the form NAME: VALUE, with a space after the colon", what)
	}
	lines := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := resolve(mapping.Content[i])
		if key.Kind != yaml.ScalarNode || key.Value == "" {
			return errorAt(key, "%s has a key that is not a name", what)
		}
		if first, repeated := lines[key.Value]; repeated {
			return errorAt(key, "%s is given again, after line %d", key.Value, first)
		}
		lines[key.Value] = key.Line
		if err := visit(key, resolve(mapping.Content[i+1])); err != nil {
			return err
		}
	}
	return nil
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// isText is false for a value with a tag such as !secret, whose meaning would be lost.
func isText(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && !isNull(n) && (n.Style&yaml.TaggedStyle == 0 || n.Tag == "!!str")
}

func errorAt(n *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", n.Line, fmt.Sprintf(format, args...))
}
