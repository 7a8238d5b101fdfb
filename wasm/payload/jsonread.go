package payload

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

func parseJSON(data []byte, loose bool) (value, error) {
	if !json.Valid(data) {
		err := json.Unmarshal(data, new(json.RawMessage))
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("%w, at byte %d", err, syntax.Offset)
		}
		return nil, fmt.Errorf("bad JSON payload: %w", err)
	}
	p := parser{rest: string(data), loose: loose}
	v, err := p.value()
	if err != nil {
		return nil, fmt.Errorf("the payload cannot be written as Avro: %w", err)
	}
	return v, nil
}

// parser reads JSON whose syntax and depth are known to be good. encoding/json
// will not do, because it silently replaces what is not Unicode.
type parser struct {
	rest  string
	loose bool
}

// next skips to the next value or closing bracket, and returns its first byte.
func (p *parser) next() byte {
	for {
		switch c := p.rest[0]; c {
		case ' ', '\t', '\r', '\n', ',', ':':
			p.rest = p.rest[1:]
		default:
			return c
		}
	}
}

func (p *parser) take(n int) string {
	taken := p.rest[:n]
	p.rest = p.rest[n:]
	return taken
}

func (p *parser) value() (value, error) {
	switch p.next() {
	case 'n':
		p.take(len("null"))
		return nil, nil
	case 't':
		p.take(len("true"))
		return true, nil
	case 'f':
		p.take(len("false"))
		return false, nil
	case '"':
		return p.string()
	case '[':
		return p.list()
	case '{':
		return p.object()
	default:
		return p.number()
	}
}

func (p *parser) list() (value, error) {
	var items list
	for p.take(1); p.next() != ']'; {
		item, err := p.value()
		if err != nil {
			return nil, atIndex(err, len(items))
		}
		items = append(items, item)
	}
	p.take(1)
	return items, nil
}

func (p *parser) object() (value, error) {
	var members object
	for p.take(1); p.next() != '}'; {
		key, err := p.string()
		if err != nil {
			return nil, atKey(err, key)
		}
		v, err := p.value()
		if err != nil {
			return nil, atKey(err, key)
		}
		members = append(members, member{key, v})
	}
	p.take(1)
	return unescape(members), nil
}

func (p *parser) number() (value, error) {
	text := p.take(len(p.rest) - len(strings.TrimLeft(p.rest, "+-.0123456789eE")))
	if p.loose {
		return parseDecimal(text), nil
	}
	if strings.ContainsAny(text, ".eE") {
		f, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, fmt.Errorf("the number %.40s is too large for a double", text)
		}
		return f, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil, fmt.Errorf("the integer %.40s is outside int64", text)
	}
	return n, nil
}

// string returns what it has read so far beside an error.
func (p *parser) string() (string, error) {
	var text []byte
	for p.take(1); ; {
		plain := p.take(strings.IndexAny(p.rest, `"\`))
		if !p.loose && !utf8.ValidString(plain) {
			return string(text) + plain, errNotUTF8
		}
		if p.take(1) == `"` {
			return string(text) + plain, nil
		}
		text = append(text, plain...)
		switch r := p.escaped(); {
		case !utf16.IsSurrogate(r):
			text = utf8.AppendRune(text, r)
		case p.loose: // as UTF-8 would write it, which keeps it apart from the others
			text = append(text, 0xe0|byte(r>>12), 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
		default:
			return string(text), fmt.Errorf(`a string has the lone surrogate \u%04x`, r)
		}
	}
}

// escaped reads what follows a backslash.
func (p *parser) escaped() rune {
	letter := p.take(1)
	if at := strings.Index(escapeLetters, letter); at >= 0 {
		return rune(escapable[at])
	}
	if letter == "/" {
		return '/'
	}
	r := hexRune(p.take(4))
	if strings.HasPrefix(p.rest, `\u`) {
		if pair := utf16.DecodeRune(r, hexRune(p.rest[2:6])); pair != utf8.RuneError {
			p.take(6)
			return pair
		}
	}
	return r
}

func hexRune(digits string) rune {
	n, _ := strconv.ParseUint(digits, 16, 16)
	return rune(n)
}
