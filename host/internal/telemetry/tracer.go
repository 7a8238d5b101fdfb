package telemetry

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/reprise-engine/reprise/host/internal/machine"
)

// ParentHeader is W3C's header, whose text is also how a run stores its place in a trace.
const ParentHeader = "traceparent"

// Tracer sends spans. A nil one sends none.
//
// A run may outlive any host, so no span is held open. That of a run or an
// attempt is made whole from the commit that ends it.
type Tracer struct {
	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
}

// NewTracer returns one that sends to an OTLP/HTTP collector, or nil if endpoint is empty.
func NewTracer(ctx context.Context, endpoint string) (*Tracer, error) {
	if endpoint == "" {
		return nil, nil
	}
	u, err := url.Parse(endpoint)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, fmt.Errorf("the OTLP endpoint is %q: it must be a URL such as http://localhost:4318", endpoint)
	}
	if strings.Trim(u.Path, "/") == "" {
		u.Path = "/v1/traces"
	}
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(u.String()))
	if err != nil {
		return nil, err
	}
	// The provider's own reading of OTEL_SERVICE_NAME would lose to this name.
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "reprise")), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service), sdktrace.WithIDGenerator(spanIDs{}))
	return &Tracer{provider, provider.Tracer("reprise")}, nil
}

// Close sends what is left, unless the collector keeps it waiting.
func (t *Tracer) Close() error {
	if t == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return t.provider.Shutdown(ctx)
}

// Begin opens the span of something that may start a run, under parent if that is valid.
// It returns the span as a run stores it, and the function that ends it.
func (t *Tracer) Begin(name, parent string) (own string, end func(error)) {
	if t == nil {
		return "", func(error) {}
	}
	ctx, span := t.tracer.Start(under(parent), name, trace.WithSpanKind(trace.SpanKindServer))
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[ParentHeader], func(err error) {
		if err != nil {
			span.SetStatus(codes.Error, validText(err.Error()))
		}
		span.End()
	}
}

func under(parent string) context.Context {
	return propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{ParentHeader: parent})
}

// Committed sends the spans of the runs and attempts that a turn has ended.
func (t *Tracer) Committed(namespace, workflowID string, effects *machine.Effects) {
	if t == nil {
		return
	}
	send := func(ctx context.Context, name, runID string, from, to int64, failure string, more ...attribute.KeyValue) {
		_, span := t.tracer.Start(ctx, validText(name), trace.WithTimestamp(time.UnixMicro(from)), trace.WithAttributes(append(more,
			attribute.String("reprise.namespace", namespace), attribute.String("reprise.workflow_id", validText(workflowID)), attribute.String("reprise.run_id", runID))...))
		if failure != "" {
			span.SetStatus(codes.Error, validText(failure))
		}
		span.End(trace.WithTimestamp(time.UnixMicro(to)))
	}
	for _, a := range effects.Attempts {
		var failure string
		if a.Error != nil {
			failure = a.Error.Type + ": " + a.Error.Message
		}
		if a.Trace != "" {
			send(under(a.Trace), "activity "+a.Name, a.RunID, a.DueAt, a.EndedAt, failure, attribute.Int64("reprise.step", a.Step), attribute.Int64("reprise.attempt", a.Number))
		}
	}
	for event, run := range effects.Milestones() {
		var failure string
		if run.Status != machine.Completed {
			failure = string(run.Status)
		}
		if event.Type.Closes() && run.Trace != "" {
			id := trace.SpanContextFromContext(under(run.Span())).SpanID()
			send(context.WithValue(under(run.Trace), spanIDs{}, id), "workflow "+run.Type, run.RunID, run.StartedAt, run.ClosedAt, failure)
		}
	}
}

// validText keeps one bad byte from failing the whole batch that it is sent in.
func validText(text string) string {
	const longest = 1000
	return strings.ToValidUTF8(text[:min(len(text), longest)], "\uFFFD")
}

// spanIDs lets a run's span have the ID that its steps have long since named as their parent.
type spanIDs struct{}

func (s spanIDs) NewIDs(ctx context.Context) (traceID trace.TraceID, _ trace.SpanID) {
	_, _ = rand.Read(traceID[:]) // It cannot fail.
	return traceID, s.NewSpanID(ctx, traceID)
}

func (spanIDs) NewSpanID(ctx context.Context, _ trace.TraceID) trace.SpanID {
	id, chosen := ctx.Value(spanIDs{}).(trace.SpanID)
	if !chosen {
		_, _ = rand.Read(id[:])
	}
	return id
}
