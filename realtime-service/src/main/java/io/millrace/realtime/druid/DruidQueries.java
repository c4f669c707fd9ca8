package io.millrace.realtime.druid;

import com.google.common.base.Preconditions;
import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.druid.query.Answer;
import io.millrace.druid.query.Encoding;
import io.millrace.druid.query.QueryEngine;
import io.millrace.druid.query.QueryFailure;
import io.millrace.realtime.http.ResponseStream;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs Druid's queries on threads of their own, and refuses those for which there is no room. */
final class DruidQueries implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DruidQueries.class);

  /** A query carries the rows of its subqueries. */
  static final int MAX_QUERY_BYTES = 32 << 20;

  /** For the bodies of all that run or wait. */
  private static final int ROOM_BYTES = 2 * MAX_QUERY_BYTES;

  static final int MAX_QUERIES = 256;

  private final QueryEngine engine;
  private final LiveSegments live;
  private final MeterRegistry metrics;
  private final ExecutorService threads;
  private final Semaphore room = new Semaphore(ROOM_BYTES);

  DruidQueries(QueryEngine engine, LiveSegments live, int threadCount, MeterRegistry metrics) {
    Preconditions.checkArgument(
        threadCount > 0, "millrace.realtime.query-threads must be at least 1");
    this.engine = engine;
    this.live = live;
    this.metrics = metrics;
    threads =
        Executors.newFixedThreadPool(
            threadCount,
            new ThreadFactoryBuilder()
                .setNameFormat("millrace-druid-query-%d")
                .setDaemon(true)
                .build());
    // A counter that appears only with its first failure shows no increase.
    Stream.of("ok", "failed").forEach(this::counter);
  }

  void submit(RoutingContext call) {
    Long length = Longs.tryParse(Strings.nullToEmpty(call.request().getHeader("Content-Length")));
    if (length == null || call.request().headers().contains("Transfer-Encoding")) {
      refuse(call, 411, "a query needs a Content-Length");
    } else if (length > MAX_QUERY_BYTES) {
      refuse(call, 413, "a query may have at most %d MiB".formatted(MAX_QUERY_BYTES >> 20));
    } else {
      enqueue(call, Math.max(length.intValue(), ROOM_BYTES / MAX_QUERIES));
    }
  }

  void cancel(RoutingContext call) {
    engine.cancel(call.pathParam("id"));
    call.response().setStatusCode(202).end();
  }

  /** Returns when no query runs or waits, or after that long. */
  void awaitIdle(Duration limit) {
    if (Uninterruptibles.tryAcquireUninterruptibly(room, ROOM_BYTES, limit)) {
      room.release(ROOM_BYTES);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private void enqueue(RoutingContext call, int share) {
    if (!room.tryAcquire(share)) {
      refuse(call, 429, "too many queries are waiting");
      return;
    }
    var unused =
        call.request()
            .body()
            .toCompletionStage()
            .thenAcceptAsync(body -> answer(call, body.getBytes()), threads)
            .whenComplete(
                (done, failure) -> {
                  room.release(share);
                  if (failure != null) {
                    // A client that goes away is no news.
                    if (!call.response().closed()) {
                      LOG.warn("a query of Druid's got no answer", failure);
                    }
                    counter("failed").increment();
                    call.response().reset();
                  }
                });
  }

  private void answer(RoutingContext call, byte[] query) {
    HttpServerResponse response = call.response();
    if (response.closed()) {
      return;
    }
    Encoding encoding = Replies.encoding(call);
    response.putHeader("Content-Type", encoding.contentType());
    ResponseStream out = new ResponseStream(response);
    try (QueryRows rows = new QueryRows(live);
        Answer answer =
            engine.open(query, Encoding.of(call.request().getHeader("Content-Type")), rows)) {
      response
          .putHeader("X-Druid-Query-Id", answer.queryId())
          .putHeader("X-Druid-Response-Context", answer.responseContext());
      answer.writeTo(out, encoding);
      out.finish();
      counter("ok").increment();
    } catch (QueryFailure e) {
      counter("failed").increment();
      out.fail(e.status(), e.body(encoding));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void refuse(RoutingContext call, int status, String reason) {
    counter("failed").increment();
    Replies.refuse(call, status, reason);
  }

  private Counter counter(String outcome) {
    return metrics.counter("millrace.realtime.queries", "outcome", outcome);
  }
}
