package io.millrace.fleet.rejects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import com.google.common.io.BaseEncoding;
import com.google.common.math.IntMath;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.RejectFile;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Provenance;
import io.millrace.columns.Json;
import io.millrace.event.BadEventException;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.format.RowDecoder;
import io.millrace.ingest.Findings;
import io.millrace.ingest.Outcome;
import io.millrace.pipeline.Limits;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.EOFException;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A rejected event.
 *
 * @param provenance null if the bytes are not one whole event, and so cannot be parsed again
 * @param topicId set if the origin is an offset of that topic
 * @param events 1, or 0 for a later piece of a large event, or those of a block of rows
 */
public record Reject(
    PipelineId id,
    String origin,
    String kind,
    @Nullable String field,
    String reason,
    @Nullable Provenance provenance,
    @Nullable String topicId,
    long events,
    @JsonIgnore byte[] bytes) {
  /** Marks the records of the topic whose rejects are in a catalog too. */
  public static final String IN_CATALOG = "catalog";

  /** Any consumer can fetch a record of this size. */
  private static final int PART_BYTES = 512 << 10;

  private static final Pattern PLACE_IN_INPUT = Pattern.compile("(!.*)?:\\d+$");
  private static final Pattern VALUES = Pattern.compile("\".*\"|'.*'|\\d[\\d:.,TZ-]*");

  /** One record of the topic. */
  public record Part(List<Header> headers, byte[] value) {}

  private record Field(String key, byte[] value) implements Header {}

  public static Reject of(PipelineId id, Outcome.Rejection rejection) {
    return of(id, rejection, null);
  }

  /** {@code topicId} is that of the stream's topic, if a stream has just read the event. */
  public static Reject of(PipelineId id, Outcome.Rejection rejection, @Nullable String topicId) {
    BadEventException cause = rejection.cause();
    Provenance.Past past = rejection.provenance().past();
    return new Reject(
        id,
        rejection.provenance().origin(),
        Ascii.toLowerCase(cause.kind().name()),
        cause.field(),
        cause.reason(),
        rejection.whole() ? rejection.provenance() : null,
        past == null ? topicId : past.topicId(),
        1,
        Arrays.copyOfRange(rejection.input(), rejection.from(), rejection.to()));
  }

  /** Bytes that are the fleet's own, and stand for some events. */
  public static Reject internal(PipelineId id, Findings.Reject what, long events, byte[] bytes) {
    return new Reject(
        id, what.origin(), "internal", null, what.reason(), null, null, events, bytes);
  }

  /** Reads what {@link #writeTo} wrote, or returns null at the end. */
  public static @Nullable Reject readFrom(DataInputStream in) throws IOException {
    if (in.read() < 0) {
      return null;
    }
    return Json.read(readPart(in), Reject.class).with(readPart(in));
  }

  /**
   * The form in blocks and in files: a version, then its JSON and its bytes, each after its length.
   */
  public void writeTo(DataOutput out) throws IOException {
    out.write(1);
    for (byte[] part : List.of(Json.write(this), bytes)) {
      out.writeInt(part.length);
      out.write(part);
    }
  }

  /** As the rejects topic has it: its own bytes as the value, and all else in headers. */
  public List<Part> parts() {
    int count = Math.max(1, IntMath.divide(bytes.length, PART_BYTES, RoundingMode.CEILING));
    List<Part> parts = new ArrayList<>();
    for (int part = 0; part < count; part++) {
      List<Header> headers = new ArrayList<>();
      add(headers, "origin", origin);
      add(headers, "reason", reason);
      add(headers, "kind", kind);
      add(headers, "field", field);
      add(headers, "job", id.job());
      add(headers, "part", count > 1 ? part + 1 + "/" + count : null);
      add(headers, IN_CATALOG, "");
      if (provenance != null && part == count - 1) {
        headers.add(new Field("provenance", Json.write(provenance)));
      }
      parts.add(new Part(headers, slice(part, PART_BYTES)));
    }
    return parts;
  }

  /** The same bytes in pieces that each fit a block. Only the first counts as an event. */
  public List<Reject> pieces() {
    return IntStream.range(
            0,
            Math.max(1, IntMath.divide(bytes.length, Limits.MAX_EVENT_BYTES, RoundingMode.CEILING)))
        .mapToObj(
            piece ->
                new Reject(
                    id,
                    origin,
                    kind,
                    field,
                    reason,
                    null,
                    topicId,
                    piece == 0 ? events : 0,
                    slice(piece, Limits.MAX_EVENT_BYTES)))
        .toList();
  }

  /** Where the event would be met again. */
  public Inputs input() {
    if (topicId == null) {
      return Inputs.ofFiles(List.of(inputName()));
    }
    return RecordOrigin.of(origin).map(record -> record.input(topicId)).orElseGet(Inputs::unnamed);
  }

  /** The file that it came from, or its record. */
  public String inputName() {
    return PLACE_IN_INPUT.matcher(origin).replaceFirst("");
  }

  /** What it shares with the rejects that differ only in their values, with a count of 0. */
  RejectFile.Group group() {
    return new RejectFile.Group(kind, field, VALUES.matcher(reason).replaceAll("_"), 0);
  }

  /** The bytes as a person can best read them. */
  public String shown() {
    if (provenance != null && provenance.framing() instanceof Framing.TypedRows rows) {
      return new String(Json.write(RowDecoder.values(rows.columns(), bytes)), UTF_8);
    }
    return Utf8.isWellFormed(bytes)
        ? new String(bytes, UTF_8)
        : "base64:" + BaseEncoding.base64().encode(bytes);
  }

  public Reject with(byte[] other) {
    return new Reject(id, origin, kind, field, reason, provenance, topicId, events, other);
  }

  public Reject inTopic(@Nullable String other) {
    return new Reject(id, origin, kind, field, reason, provenance, other, events, bytes);
  }

  private byte[] slice(int index, int size) {
    return Arrays.copyOfRange(
        bytes, index * size, (int) Math.min(bytes.length, (index + 1L) * size));
  }

  private static byte[] readPart(DataInputStream in) throws IOException {
    int length = in.readInt();
    byte[] part = in.readNBytes(Math.max(0, length));
    if (part.length != length) {
      throw new EOFException("a reject is cut short");
    }
    return part;
  }

  private static void add(List<Header> headers, String name, @Nullable String value) {
    if (value != null) {
      headers.add(new Field(name, value.getBytes(UTF_8)));
    }
  }
}
