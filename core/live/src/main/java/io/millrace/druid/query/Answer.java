package io.millrace.druid.query;

import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.druid.java.util.common.jackson.JacksonUtils;
import org.apache.druid.query.Query;
import org.jspecify.annotations.Nullable;

/** A query, with the rows that it reads. Close it, whether or not it was written. */
public final class Answer implements AutoCloseable {
  private final QueryReader.Read read;
  private final Targets targets;
  private final Processing processing;
  private final Consumer<Answer> whenClosed;

  private @Nullable Thread writer;
  private volatile @Nullable QueryFailure stopped;
  private boolean closed;

  Answer(
      QueryReader.Read read, Targets targets, Processing processing, Consumer<Answer> whenClosed) {
    this.read = read;
    this.targets = targets;
    this.processing = processing;
    this.whenClosed = whenClosed;
  }

  public String queryId() {
    return read.id();
  }

  /**
   * The header {@code X-Druid-Response-Context}. It names the segments that are not here, whose
   * rows would else be left out in silence.
   */
  public String responseContext() {
    return targets.responseContext();
  }

  /**
   * Runs the query. Nothing is written before its first row is known, and the stream stays open.
   * Cancelling and the query's time-out interrupt this thread, but only while it is in here.
   *
   * @throws QueryFailure after which what was written is no whole answer
   */
  public void writeTo(OutputStream out, Encoding encoding) {
    Future<?> alarm = null;
    try {
      begin();
      long timeout = read.query().context().getTimeout();
      if (timeout > 0) {
        alarm = processing.after(timeout, () -> stop(QueryFailure.timedOut()));
      }
      write(read.query(), out, encoding);
    } catch (IOException | RuntimeException | LinkageError | StackOverflowError e) {
      throw requireNonNullElseGet(stopped, () -> Failures.of(e));
    } finally {
      if (alarm != null) {
        alarm.cancel(false);
      }
      end();
    }
  }

  private <T> void write(Query<T> query, OutputStream out, Encoding encoding) throws IOException {
    try (Execution<T> execution = new Execution<>(query, targets, processing)) {
      ObjectMapper mapper = execution.resultMapper();
      SerializerProvider serializers = mapper.getSerializerProviderInstance();
      // It buffers, and is flushed only by a whole answer.
      JsonGenerator generator = encoding.factory().createGenerator(out).setCodec(mapper);
      generator.writeStartArray();
      // Row by row, since an engine may reuse what it has handed out.
      execution
          .results()
          .forEach(
              row -> {
                failIfStopped();
                try {
                  JacksonUtils.writeObjectUsingSerializerProvider(generator, serializers, row);
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
      failIfStopped();
      generator.writeEndArray();
      generator.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET).close();
    }
  }

  /** Druid's engines look for an interrupt, and pass it on to the threads that they wait for. */
  synchronized void stop(QueryFailure reason) {
    if (stopped == null) {
      stopped = reason;
      if (writer != null) {
        writer.interrupt();
      }
    }
  }

  private void failIfStopped() {
    QueryFailure reason = stopped;
    if (reason != null) {
      throw reason;
    }
  }

  private synchronized void begin() {
    failIfStopped();
    writer = Thread.currentThread();
  }

  private synchronized void end() {
    writer = null;
    if (stopped != null) {
      Thread.interrupted();
    }
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      whenClosed.accept(this);
      targets.close();
    }
  }
}
