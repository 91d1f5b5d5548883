package serve

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"net/url"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/network"
)

func listenForMetrics(b *bouncer.Bouncer, address string) (net.Listener, error) {
	if host, _, err := net.SplitHostPort(address); err != nil || !dial.IsLoopback(host) {
		return nil, fmt.Errorf("--metrics has no login, so it takes only a loopback address such as 127.0.0.1:9090, not %q", address)
	}
	listener, err := b.Acceptor.ListenTCP(address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics: %w", err)
	}
	return listener, nil
}

// serveMetrics answers /metrics and /debug/pprof/ until ctx is done.
func serveMetrics(ctx context.Context, b *bouncer.Bouncer, listener net.Listener) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), networkCollector{b},
		prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "sluice_failed_logins_total", Help: "Logins with a wrong password."},
			func() float64 { return float64(b.Accounts.FailedLogins()) }))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.Handle("GET "+healthPath, healthHandler(b))
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Checking the Host header stops DNS rebinding.
		if !dial.IsLoopback((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "ask for localhost or a loopback address", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }() // it ends when it is closed
}

const healthPath = "/health"

// healthHandler needs no login, so it says only whether the bouncer works.
func healthHandler(b *bouncer.Bouncer) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if err := b.Health(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
}

// A networkMetric is one figure that is exported for each network.
type networkMetric struct {
	desc  *prometheus.Desc
	kind  prometheus.ValueType
	value func(network.Status) float64
}

func describe(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("sluice_network_"+name, help, []string{"user", "network"}, nil)
}

var networkMetrics = []networkMetric{
	{describe("connected", "1 while the network is connected."), prometheus.GaugeValue, func(n network.Status) float64 {
		if n.State == "connected" {
			return 1
		}
		return 0
	}},
	{describe("connections_total", "Connections made."), prometheus.CounterValue, func(n network.Status) float64 { return float64(n.Connections) }},
	{describe("lag_seconds", "Round trip to the server."), prometheus.GaugeValue, func(n network.Status) float64 { return float64(n.LagMillis) / 1000 }},
	{describe("queued_commands", "The user's commands waiting to be sent."), prometheus.GaugeValue, func(n network.Status) float64 { return float64(n.Queued) }},
	{describe("queued_lookups", "Profile lookups waiting to be sent."), prometheus.GaugeValue, func(n network.Status) float64 { return float64(n.Lookups) }},
	{describe("devices", "Devices attached."), prometheus.GaugeValue, func(n network.Status) float64 { return float64(len(n.Devices)) }},
	{describe("notices", "Notices neither resolved nor dismissed."), prometheus.GaugeValue, func(n network.Status) float64 { return float64(n.Notices) }},
}

// A networkCollector exports the figures of 'sluice status' to Prometheus.
type networkCollector struct {
	bouncer *bouncer.Bouncer
}

func (networkCollector) Describe(descs chan<- *prometheus.Desc) {
	for _, m := range networkMetrics {
		descs <- m.desc
	}
}

func (c networkCollector) Collect(metrics chan<- prometheus.Metric) {
	networks, err := c.bouncer.Networks.Statuses("")
	if err != nil {
		metrics <- prometheus.NewInvalidMetric(networkMetrics[0].desc, err)
		return
	}
	for _, n := range networks {
		for _, m := range networkMetrics {
			metrics <- prometheus.MustNewConstMetric(m.desc, m.kind, m.value(n), n.User, n.Network)
		}
	}
}
