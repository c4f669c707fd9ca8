package io.millrace.control.query;

import io.millrace.catalog.Positions;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.Rows;
import io.millrace.columns.StoredType;
import io.millrace.fleet.protocol.LiveScan;
import io.millrace.fleet.protocol.RealtimeServer;
import io.millrace.fleet.settings.Authorities;
import io.millrace.fleet.stage.Problems;
import io.millrace.query.LiveSource;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.apache.commons.io.function.IOSupplier;
import org.apache.druid.segment.Cursor;
import org.jspecify.annotations.Nullable;

/** Gets one query's live rows from the realtime servers. One that fails is not asked again. */
public final class RealtimeClient implements LiveSource {
  private static final int CONNECT_MILLIS = 2_000;

  /** A frozen server must leave the query time to ask another. */
  private static final int READ_MILLIS = 10_000;

  private final List<RealtimeServer> servers;
  private final @Nullable SSLSocketFactory trusting;
  private final Duration lease;
  private final Set<URI> failed = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean lost = new AtomicBoolean();

  private interface Decoder<T> {
    T read(InputStream reply) throws IOException;
  }

  /**
   * For a query that ends within the {@code lease}.
   *
   * @param authorities a PEM file by which alone to trust the servers, whose addresses are often a
   *     pod's and so in no certificate
   */
  public RealtimeClient(List<RealtimeServer> servers, @Nullable Path authorities, Duration lease)
      throws IOException {
    this.servers = servers;
    this.lease = lease;
    trusting =
        authorities == null || servers.isEmpty()
            ? null
            : Authorities.in(authorities).getSocketFactory();
  }

  @Override
  public Set<String> datasources() {
    return servers.stream()
        .flatMap(server -> server.datasources().keySet().stream())
        .collect(Collectors.toSet());
  }

  /** Since its last heartbeat, a server may have taken the datasource over. So it is asked last. */
  @Override
  public Optional<Snapshot> after(String datasource, long commit, List<Positions> positions) {
    LiveScan.Open request = new LiveScan.Open(datasource, commit, positions, lease.toMillis());
    return servers.stream()
        .filter(server -> !failed.contains(server.url()))
        .sorted(
            Comparator.comparing(
                    (RealtimeServer server) -> !server.datasources().containsKey(datasource))
                .thenComparing(RealtimeServer::leaving))
        .map(server -> open(server, request))
        .filter(Optional::isPresent)
        .findFirst()
        .flatMap(Function.identity());
  }

  /** Runs a query again if a server fails in the middle of it, which leaves one fewer to ask. */
  public <T> T retrying(IOSupplier<T> query) throws IOException {
    while (true) {
      try {
        return query.get();
      } catch (IOException e) {
        if (!lost.getAndSet(false)) {
          throw e;
        }
      }
    }
  }

  private Optional<Snapshot> open(RealtimeServer server, LiveScan.Open request) {
    try {
      return call(server, LiveScan.OPEN, request, reply -> Json.read(reply, LiveScan.Opened.class))
          .map(opened -> new Remote(server, opened));
    } catch (IOException | IllegalArgumentException e) {
      fail(server, e);
      return Optional.empty();
    }
  }

  /** The query's process has no log but this. */
  private void fail(RealtimeServer server, Exception cause) {
    if (failed.add(server.url())) {
      System.err.println("a query cannot read from " + server + ": " + Problems.describe(cause));
    }
  }

  /** Nothing if the server does not have those rows. */
  private <T> Optional<T> call(RealtimeServer server, String path, Record body, Decoder<T> decoder)
      throws IOException {
    HttpURLConnection call =
        (HttpURLConnection) server.url().resolve(path).toURL().openConnection(Proxy.NO_PROXY);
    if (trusting != null && call instanceof HttpsURLConnection secure) {
      secure.setSSLSocketFactory(trusting);
      secure.setHostnameVerifier((host, session) -> true);
    }
    call.setConnectTimeout(CONNECT_MILLIS);
    call.setReadTimeout(READ_MILLIS);
    call.setInstanceFollowRedirects(false);
    call.setRequestProperty("Authorization", "Bearer " + server.token());
    call.setRequestProperty("Content-Type", "application/json");
    call.setDoOutput(true);
    try (OutputStream out = call.getOutputStream()) {
      out.write(Json.write(body));
    }
    int status = call.getResponseCode();
    if (status == HttpURLConnection.HTTP_OK) {
      try (InputStream reply = new BufferedInputStream(call.getInputStream())) {
        return Optional.of(decoder.read(reply));
      }
    }
    call.disconnect();
    if (status != LiveScan.NOT_HELD) {
      throw new IOException("it answered " + status);
    }
    return Optional.empty();
  }

  /** A snapshot that a server keeps. */
  private final class Remote implements Snapshot {
    private final RealtimeServer server;
    private final LiveScan.Opened opened;

    Remote(RealtimeServer server, LiveScan.Opened opened) {
      this.server = server;
      this.opened = opened;
    }

    @Override
    public Map<String, StoredType> types() {
      return opened.types();
    }

    @Override
    public long rows() {
      return opened.rows();
    }

    @Override
    public Cursor read(List<String> columns, List<Interval> intervals) {
      AtomicInteger next = new AtomicInteger();
      return () -> {
        LiveScan.Batch batch =
            batch(new LiveScan.Read(opened.snapshot(), columns, intervals, next.get()));
        next.set(batch.next());
        return batch.blocks().stream().<Rows>map(EncodedBlock::wrap).toList();
      };
    }

    @Override
    public void close() {
      try {
        if (!failed.contains(server.url())) {
          call(server, LiveScan.CLOSE, new LiveScan.Close(opened.snapshot()), InputStream::read);
        }
      } catch (IOException e) {
        // Its lease runs out.
        fail(server, e);
      }
    }

    private LiveScan.Batch batch(LiveScan.Read request) throws IOException {
      try {
        return call(server, LiveScan.READ, request, LiveScan.Batch::decode)
            .orElseThrow(() -> new IOException("it has let go of the rows"));
      } catch (IOException e) {
        fail(server, e);
        lost.set(true);
        throw e;
      }
    }
  }
}
