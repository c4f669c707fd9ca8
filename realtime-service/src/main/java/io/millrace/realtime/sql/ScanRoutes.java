package io.millrace.realtime.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import io.millrace.columns.Json;
import io.millrace.fleet.protocol.LiveScan;
import io.millrace.fleet.settings.Authorization;
import io.millrace.realtime.hold.UnpublishedRows;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.net.HttpURLConnection;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The server's end of {@link LiveScan}. */
public final class ScanRoutes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ScanRoutes.class);
  private static final int MAX_BODY_BYTES = 8 << 20;
  private static final int TOKEN_BYTES = 32;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final UnpublishedRows rows;
  private final Clock clock;
  private final String token;

  private final AtomicLong lastId = new AtomicLong();
  private final Map<Long, Lease> leases = new ConcurrentHashMap<>();

  private record Lease(ScannedRows rows, long until) {}

  public ScanRoutes(Router router, UnpublishedRows rows, Clock clock) {
    this.rows = rows;
    this.clock = clock;
    byte[] secret = new byte[TOKEN_BYTES];
    RANDOM.nextBytes(secret);
    token = HexFormat.of().formatHex(secret);
    router.route(LiveScan.PATH + "*").handler(this::admit);
    router
        .route(LiveScan.PATH + "*")
        .handler(BodyHandler.create(false).setBodyLimit(MAX_BODY_BYTES));
    add(router, LiveScan.OPEN, LiveScan.Open.class, this::open);
    add(router, LiveScan.READ, LiveScan.Read.class, this::read);
    add(router, LiveScan.CLOSE, LiveScan.Close.class, this::close);
  }

  /** What a caller must show. It is for the heartbeat, and nothing else. */
  public String token() {
    return token;
  }

  /** Lets go of the snapshots whose callers have died. */
  public void expire() {
    Maps.filterValues(leases, lease -> lease.until < clock.millis())
        .keySet()
        .forEach(this::release);
  }

  @Override
  public void close() {
    leases.keySet().forEach(this::release);
  }

  private Optional<byte[]> close(LiveScan.Close request) {
    release(request.snapshot());
    return Optional.of(new byte[0]);
  }

  private void admit(RoutingContext call) {
    Optional<String> shown = Authorization.bearer(call.request().getHeader("Authorization"));
    if (Authorization.matches(shown.orElse(""), token)) {
      call.next();
    } else {
      reply(call, HttpURLConnection.HTTP_UNAUTHORIZED, new byte[0]);
    }
  }

  private Optional<byte[]> open(LiveScan.Open request) {
    return rows.after(request.datasource(), request.commit(), request.positions())
        .map(
            segments -> {
              long id = lastId.incrementAndGet();
              ScannedRows scanned = new ScannedRows(segments);
              leases.put(id, new Lease(scanned, clock.millis() + request.leaseMillis()));
              return Json.write(new LiveScan.Opened(id, scanned.count(), scanned.types()));
            });
  }

  private Optional<byte[]> read(LiveScan.Read request) {
    return Optional.ofNullable(leases.get(request.snapshot()))
        .flatMap(lease -> lease.rows.read(request))
        .map(LiveScan.Batch::encode);
  }

  private void release(long snapshot) {
    Optional.ofNullable(leases.remove(snapshot)).ifPresent(lease -> lease.rows.close());
  }

  private static <T> void add(
      Router router, String path, Class<T> type, Function<T, Optional<byte[]>> answer) {
    router.post(path).blockingHandler(call -> handle(call, type, answer), false);
  }

  private static <T> void handle(
      RoutingContext call, Class<T> type, Function<T, Optional<byte[]>> answer) {
    T request;
    try {
      request =
          Json.read(requireNonNullElse(call.body().buffer(), Buffer.buffer()).getBytes(), type);
    } catch (IllegalArgumentException e) {
      reply(
          call, HttpURLConnection.HTTP_BAD_REQUEST, String.valueOf(e.getMessage()).getBytes(UTF_8));
      return;
    }
    try {
      Optional<byte[]> body = answer.apply(request);
      reply(
          call,
          body.isPresent() ? HttpURLConnection.HTTP_OK : LiveScan.NOT_HELD,
          body.orElse(new byte[0]));
    } catch (RuntimeException e) {
      LOG.warn("cannot give live rows to a query", e);
      reply(call, HttpURLConnection.HTTP_INTERNAL_ERROR, new byte[0]);
    }
  }

  private static void reply(RoutingContext call, int status, byte[] body) {
    var unused = call.response().setStatusCode(status).end(Buffer.buffer(body));
  }
}
