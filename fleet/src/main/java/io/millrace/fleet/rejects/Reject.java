package io.millrace.fleet.rejects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import com.google.common.math.IntMath;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Provenance;
import io.millrace.columns.Json;
import io.millrace.event.BadEventException;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.format.RowDecoder;
import io.millrace.ingest.Findings;
import io.millrace.ingest.Outcome;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * A rejected event as the rejects topic keeps it: under its datasource, with its own bytes as the
 * value and all else in headers.
 *
 * @param provenance null if the bytes are not one whole event, and so cannot be replayed
 */
public record Reject(
    PipelineId id,
    String origin,
    String kind,
    @Nullable String field,
    String reason,
    @Nullable Provenance provenance,
    byte[] bytes) {
  /** Any consumer can fetch a record of this size. */
  private static final int PART_BYTES = 512 << 10;

  /** One record of the topic. */
  public record Part(Headers headers, byte[] value) {}

  public static Reject of(PipelineId id, Outcome.Rejection rejection) {
    BadEventException cause = rejection.cause();
    return new Reject(
        id,
        rejection.provenance().origin(),
        Ascii.toLowerCase(cause.kind().name()),
        cause.field(),
        cause.reason(),
        rejection.whole() ? rejection.provenance() : null,
        Arrays.copyOfRange(rejection.input(), rejection.from(), rejection.to()));
  }

  /** Bytes that are the fleet's own, and not an event. */
  public static Reject internal(PipelineId id, Findings.Reject what, byte[] bytes) {
    return new Reject(id, what.origin(), "internal", null, what.reason(), null, bytes);
  }

  public List<Part> parts() {
    int count = Math.max(1, IntMath.divide(bytes.length, PART_BYTES, RoundingMode.CEILING));
    List<Part> parts = new ArrayList<>();
    for (int part = 0; part < count; part++) {
      Headers headers = new RecordHeaders();
      add(headers, "origin", origin);
      add(headers, "reason", reason);
      add(headers, "kind", kind);
      add(headers, "field", field);
      add(headers, "job", id.job());
      add(headers, "part", count > 1 ? part + 1 + "/" + count : null);
      if (provenance != null && part == count - 1) {
        headers.add("provenance", Json.write(provenance));
      }
      parts.add(
          new Part(
              headers,
              Arrays.copyOfRange(
                  bytes, part * PART_BYTES, Math.min(bytes.length, (part + 1) * PART_BYTES))));
    }
    return parts;
  }

  /** Set if a replay has rejected the event again. */
  Optional<Provenance.Past> past() {
    return Optional.ofNullable(provenance).map(Provenance::past);
  }

  /** The file that it came from, or its record. */
  String input() {
    return origin.replaceFirst("(!.*)?:\\d+$", "");
  }

  /** The same for each reject of one event. */
  long identity() {
    return Hashing.farmHashFingerprint64()
        .newHasher()
        .putUnencodedChars(input())
        .putBytes(bytes)
        .hash()
        .asLong();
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

  /** From the last of an event's records, and the bytes of all of them. */
  static Reject read(ConsumerRecord<byte[], byte[]> last, byte[] bytes) {
    Headers headers = last.headers();
    String origin = requireNonNullElse(text(headers, "origin"), "");
    String reason = requireNonNullElse(text(headers, "reason"), "");
    String kind = text(headers, "kind");
    String known = text(headers, "provenance");
    Provenance provenance =
        known == null ? null : Json.read(known.getBytes(UTF_8), Provenance.class);
    // Records from before there were kinds have only their reason to tell a whole event by.
    if (kind == null
        && !reason.startsWith("a block of")
        && !reason.startsWith("the event is over")) {
      provenance = new Provenance(origin, null, null, null);
    }
    return new Reject(
        new PipelineId(new String(last.key(), UTF_8), text(headers, "job")),
        origin,
        requireNonNullElse(kind, "unknown"),
        text(headers, "field"),
        reason,
        provenance,
        bytes);
  }

  static @Nullable String text(Headers headers, String name) {
    Header header = headers.lastHeader(name);
    return header == null ? null : new String(header.value(), UTF_8);
  }

  private static void add(Headers headers, String name, @Nullable String value) {
    if (value != null) {
      headers.add(name, value.getBytes(UTF_8));
    }
  }
}
