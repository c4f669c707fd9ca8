package io.millrace.realtime.http;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A reply's body, for a thread that may block. It is sent a chunk at a time, and a writer waits
 * while the reader does. Until the first chunk is full, the status and headers may still change.
 */
public final class ResponseStream extends OutputStream {
  private static final int CHUNK_BYTES = 64 << 10;
  private static final Duration MAX_STALL = Duration.ofMinutes(5);

  private final HttpServerResponse response;
  private Buffer chunk = Buffer.buffer();
  private Future<Void> sending = Future.succeededFuture();

  public ResponseStream(HttpServerResponse response) {
    this.response = response;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    chunk.appendBytes(bytes, offset, length);
    if (chunk.length() >= CHUNK_BYTES) {
      awaitSent();
      if (!response.headWritten()) {
        response.setChunked(true);
      }
      sending = response.write(chunk);
      chunk = Buffer.buffer();
    }
  }

  /** Says that the body is whole. Closing does not, since a writer that fails closes too. */
  public void finish() throws IOException {
    sending = response.end(chunk);
    awaitSent();
  }

  /** Answers with this in place of the body or, if that has begun, cuts the connection. */
  public void fail(int status, byte[] error) {
    if (response.headWritten()) {
      response.reset();
    } else if (!response.closed()) {
      response.setStatusCode(status).end(Buffer.buffer(error));
    }
  }

  private void awaitSent() throws IOException {
    try {
      sending
          .toCompletionStage()
          .toCompletableFuture()
          .get(MAX_STALL.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("the client has stopped reading", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }
}
