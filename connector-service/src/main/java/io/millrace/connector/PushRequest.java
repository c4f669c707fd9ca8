package io.millrace.connector;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.millrace.chunk.Framing;
import io.millrace.fleet.protocol.Delivery;
import io.millrace.fleet.stage.Problems;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.Pipeline;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.NotSupportedException;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** What a request to push events says. What it should not say is a client error. */
record PushRequest(Function<String, @Nullable String> headers, InputStream body) {
  /** All of a request is one record, so that it is stored whole or not at all. */
  static final int MAX_BYTES = Limits.MAX_EVENT_BYTES;

  private static final int MAX_KEY_LENGTH = 255;

  /** The most memory that its events can take. */
  int bytesAtMost() {
    long length = NumberUtils.toLong(headers.apply(HttpHeaders.CONTENT_LENGTH), -1);
    if (length > MAX_BYTES) {
      throw tooLarge();
    }
    return length < 0 || isGzipped() ? MAX_BYTES : (int) length;
  }

  Delivery read(Pipeline pipeline) throws IOException {
    String id = id();

    Framing framing =
        pipeline.transforms().takesBytes() ? null : framing(pipeline.format().payload());
    byte[] events;
    try {
      events = (isGzipped() ? new GZIPInputStream(body, 64 << 10) : body).readNBytes(MAX_BYTES + 1);
    } catch (ZipException | EOFException e) {
      throw new BadRequestException("the body is not whole gzip: " + Problems.describe(e));
    }
    if (events.length > MAX_BYTES) {
      throw tooLarge();
    }
    return new Delivery(id, framing, events);
  }

  private @Nullable String id() {
    String producer = headers.apply("X-Firehose-Producer-Id");
    String sequence = headers.apply("X-Firehose-Producer-Seq");
    if (producer != null && sequence == null) {
      throw new BadRequestException("X-Firehose-Producer-Id needs an X-Firehose-Producer-Seq");
    }
    String id =
        producer == null
            ? Strings.emptyToNull(headers.apply("Idempotency-Key"))
            : producer + "/" + sequence;
    if (id != null && id.length() > MAX_KEY_LENGTH) {
      throw new BadRequestException(
          "an idempotency key has at most " + MAX_KEY_LENGTH + " characters");
    }
    return id;
  }

  /**
   * JSON and CSV are read as such, whatever the spec says. Any other type of body is in the spec's
   * format.
   */
  private @Nullable Framing framing(Format format) {
    String type =
        Ascii.toLowerCase(
                StringUtils.substringBefore(
                    Strings.nullToEmpty(headers.apply(HttpHeaders.CONTENT_TYPE)), ";"))
            .strip();
    return switch (type) {
      case "application/json", "application/x-ndjson", "application/jsonl" ->
          format.hasMediaType("application/json") ? null : new Framing.JsonText();
      case "text/csv" -> format.hasMediaType(type) ? null : new Framing.CsvText();
      case "application/x-jackson-smile" ->
          throw new NotSupportedException("Smile is not read; send JSON");
      default -> null;
    };
  }

  private boolean isGzipped() {
    String encoding =
        Ascii.toLowerCase(
            requireNonNullElse(headers.apply(HttpHeaders.CONTENT_ENCODING), "identity"));
    return switch (encoding) {
      case "gzip", "x-gzip" -> true;
      case "identity" -> false;
      default -> throw new NotSupportedException("the Content-Encoding must be gzip or identity");
    };
  }

  private static ClientErrorException tooLarge() {
    return new ClientErrorException(
        "a request may hold "
            + (MAX_BYTES >> 20)
            + " MiB of events, after decompression; send them in several",
        Response.Status.REQUEST_ENTITY_TOO_LARGE);
  }
}
