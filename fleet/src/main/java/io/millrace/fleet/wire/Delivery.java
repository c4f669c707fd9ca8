package io.millrace.fleet.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.columns.Json;
import io.millrace.format.Envelope;
import io.millrace.format.Framing;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * A message in a datasource's inbox. Its id is the record's key, so that a repeat of it reaches the
 * same partition.
 *
 * @param framing set if it is not in the spec's format
 */
public record Delivery(@Nullable String id, @Nullable Framing framing, byte[] body) {
  private static final String FRAMING = "framing";

  public ProducerRecord<byte[], byte[]> toRecord(String inbox) {
    List<Header> headers =
        framing == null ? List.of() : List.of(new RecordHeader(FRAMING, Json.write(framing)));
    return new ProducerRecord<>(inbox, null, id == null ? null : id.getBytes(UTF_8), body, headers);
  }

  public static @Nullable Framing framingOf(Envelope envelope) {
    for (Envelope.Entry header : envelope.headers()) {
      if (header.name().equals(FRAMING)) {
        return Json.read(requireNonNull(header.value()), Framing.class);
      }
    }
    return null;
  }
}
