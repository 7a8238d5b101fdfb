package rpc

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
	"github.com/reprise-engine/reprise/plugins/store"
)

func signature(method string, request, reply any, manyRequests, manyReplies bool) string {
	return fmt.Sprintf("%s(%s, stream: %t) returns (%s, stream: %t)", method, request, manyRequests, reply, manyReplies)
}

func messageName(message any) string { return string(proto.MessageName(message.(proto.Message))) }

func streamMessages[Request, Reply any](stream[Request, Reply]) [2]string {
	return [2]string{messageName(new(Request)), messageName(new(Reply))}
}

func TestTheServicesAreThoseOfPluginProto(t *testing.T) {
	var want []string
	services := pb.File_plugin_proto.Services()
	for i := range services.Len() {
		methods := services.Get(i).Methods()
		for j := range methods.Len() {
			m := methods.Get(j)
			name := fmt.Sprintf("/%s/%s", services.Get(i).FullName(), m.Name())
			want = append(want, signature(name, m.Input().FullName(), m.Output().FullName(), m.IsStreamingClient(), m.IsStreamingServer()))
		}
	}

	var got []string
	stores, brokers := &backendServer[store.Store]{kind: storeKind}, &backendServer[broker.Broker]{kind: brokerKind}
	streams := map[string][2]string{
		string(commitStream): streamMessages(commitStream),
		string(listenStream): streamMessages(listenStream),
	}
	for _, service := range []*grpc.ServiceDesc{stores.service(), storeServer{stores}.service(), brokerServer{brokers}.service()} {
		prefix := "/" + service.ServiceName + "/"
		for _, m := range service.Methods {
			// No backend is open, so the call is refused, but its reply still has a type.
			var request any
			reply, _ := m.Handler(nil, context.Background(), func(into any) error { request = into; return nil }, nil)
			got = append(got, signature(prefix+m.MethodName, messageName(request), messageName(reply), false, false))
		}
		for _, s := range service.Streams {
			messages := streams[prefix+s.StreamName]
			got = append(got, signature(prefix+s.StreamName, messages[0], messages[1], s.ClientStreams, s.ServerStreams))
		}
	}

	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("a plugin serves\n%s\n\nand plugin.proto has\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
