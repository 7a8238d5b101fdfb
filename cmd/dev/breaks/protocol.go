package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const rpcFolder, protoFile = "plugins/rpc", "plugin.proto"

// protocolFacts holds names as well as numbers, since plugins are written against generated code.
func protocolFacts(r release) (facts, error) {
	sources := &protocompile.SourceResolver{ImportPaths: []string{filepath.Join(r.dir, rpcFolder)}}
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(sources)}
	files, err := compiler.Compile(context.Background(), protoFile)
	if err != nil {
		return nil, err
	}
	f := facts{}
	f.addTypes(files[0])
	each(files[0].Services(), func(service protoreflect.ServiceDescriptor) {
		each(service.Methods(), func(m protoreflect.MethodDescriptor) {
			f["method "+string(m.FullName())] = fmt.Sprintf("(%s) returns (%s)", streamed(m.IsStreamingClient(), m.Input()), streamed(m.IsStreamingServer(), m.Output()))
		})
	})
	return f, nil
}

// scope is a file or a message.
type scope interface {
	Messages() protoreflect.MessageDescriptors
	Enums() protoreflect.EnumDescriptors
}

func (f facts) addTypes(in scope) {
	each(in.Enums(), func(enum protoreflect.EnumDescriptor) {
		each(enum.Values(), func(v protoreflect.EnumValueDescriptor) {
			f[fmt.Sprintf("value %s.%s", enum.FullName(), v.Name())] = fmt.Sprint(v.Number())
		})
	})
	each(in.Messages(), func(message protoreflect.MessageDescriptor) {
		f["message "+string(message.FullName())] = ""
		each(message.Fields(), func(field protoreflect.FieldDescriptor) { f["field "+string(field.FullName())] = describeField(field) })
		f.addTypes(message)
	})
}

func describeField(field protoreflect.FieldDescriptor) string {
	kind := field.Kind().String()
	if message := field.Message(); message != nil {
		kind = string(message.FullName())
	} else if enum := field.Enum(); enum != nil {
		kind = "enum " + string(enum.FullName())
	}
	switch oneof := field.ContainingOneof(); {
	case field.Cardinality() == protoreflect.Repeated:
		kind = "repeated " + kind
	case field.HasOptionalKeyword():
		kind = "optional " + kind
	case oneof != nil:
		kind += " in oneof " + string(oneof.Name())
	}
	return fmt.Sprintf("%s = %d", kind, field.Number())
}

func streamed(stream bool, message protoreflect.MessageDescriptor) string {
	if stream {
		return "stream " + string(message.FullName())
	}
	return string(message.FullName())
}

func each[T any](list interface {
	Len() int
	Get(int) T
}, visit func(T)) {
	for i := range list.Len() {
		visit(list.Get(i))
	}
}
