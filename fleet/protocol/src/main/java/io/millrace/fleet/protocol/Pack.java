package io.millrace.fleet.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.millrace.event.Envelope;
import io.millrace.ingest.PolledRecords;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The values of many records, end to end in one array.
 *
 * @param starts where each value begins, and after them where the last one ends
 * @param envelopes empty unless they were asked for
 */
public record Pack(
    TopicPartition source, byte[] bytes, int[] starts, long[] offsets, List<Envelope> envelopes)
    implements PolledRecords {
  private static final int INDEX_BYTES_PER_RECORD = Integer.BYTES + Long.BYTES;

  /** A frame whose payload is the values, any envelopes, the values' lengths, and their offsets. */
  public static byte[] encode(
      List<ConsumerRecord<byte[], byte[]>> records,
      Message.Packed.Lag lag,
      Message.Packed.@Nullable Origin origin,
      boolean withEnvelopes) {
    int count = records.size();
    int[] lengths = new int[count];
    long[] offsets = new long[count];
    int total = 0;
    for (int i = 0; i < count; i++) {
      ConsumerRecord<byte[], byte[]> record = records.get(i);
      lengths[i] = record.value() == null ? 0 : record.value().length;
      offsets[i] = record.offset();
      total += lengths[i];
    }
    byte[] envelopes = withEnvelopes ? encodeEnvelopes(records) : new byte[0];
    ByteBuffer out =
        Frame.allocate(
            new Message.Packed(count, offsets[count - 1] + 1, lag, origin),
            total + envelopes.length + INDEX_BYTES_PER_RECORD * count);
    for (int i = 0; i < count; i++) {
      if (lengths[i] > 0) {
        out.put(records.get(i).value());
      }
    }
    out.put(envelopes).asIntBuffer().put(lengths);
    out.position(out.position() + Integer.BYTES * count).asLongBuffer().put(offsets);
    return out.array();
  }

  public static Pack of(TopicPartition source, ByteBuffer payload, int count) {
    int indexStart = payload.limit() - INDEX_BYTES_PER_RECORD * count;
    int[] starts = new int[count + 1];
    long[] offsets = new long[count];
    payload.position(indexStart).asIntBuffer().get(starts, 1, count);
    payload.position(indexStart + Integer.BYTES * count).asLongBuffer().get(offsets);
    starts[0] = payload.arrayOffset();
    for (int i = 0; i < count; i++) {
      starts[i + 1] += starts[i];
    }
    List<Envelope> envelopes = new ArrayList<>();
    for (payload.position(starts[count] - starts[0]); payload.position() < indexStart; ) {
      envelopes.add(decodeEnvelope(source.topic(), payload));
    }
    return new Pack(source, payload.array(), starts, offsets, envelopes);
  }

  /** Some of the records. */
  public Pack keeping(IntPredicate wanted) {
    int[] kept = IntStream.range(0, count()).filter(wanted).toArray();
    if (kept.length == count()) {
      return this;
    }
    ByteArrayOutputStream values = new ByteArrayOutputStream();
    int[] bounds = new int[kept.length + 1];
    for (int i = 0; i < kept.length; i++) {
      values.write(bytes, starts[kept[i]], starts[kept[i] + 1] - starts[kept[i]]);
      bounds[i + 1] = values.size();
    }
    return new Pack(
        source,
        values.toByteArray(),
        bounds,
        Arrays.stream(kept).mapToLong(record -> offsets[record]).toArray(),
        envelopes.isEmpty() ? envelopes : Arrays.stream(kept).mapToObj(envelopes::get).toList());
  }

  @Override
  public int count() {
    return offsets.length;
  }

  @Override
  public int start(int record) {
    return starts[record];
  }

  @Override
  public long offset(int record) {
    return offsets[record];
  }

  @Override
  public String origin(int record) {
    return source + "@" + offsets[record];
  }

  @Override
  public @Nullable Envelope envelope(int record) {
    return envelopes.isEmpty() ? null : envelopes.get(record);
  }

  private static byte[] encodeEnvelopes(List<ConsumerRecord<byte[], byte[]>> records) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      out.writeLong(record.timestamp());
      put(out, record.key());
      var headers = record.headers().toArray();
      out.writeInt(headers.length);
      for (var header : headers) {
        put(out, header.key().getBytes(UTF_8));
        put(out, header.value());
      }
    }
    return out.toByteArray();
  }

  private static Envelope decodeEnvelope(String topic, ByteBuffer in) {
    long timestamp = in.getLong();
    byte[] key = take(in);
    List<Envelope.Entry> headers = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      headers.add(new Envelope.Entry(new String(requireNonNull(take(in)), UTF_8), take(in)));
    }
    return new Envelope(topic, timestamp, key, headers);
  }

  private static void put(ByteArrayDataOutput out, byte @Nullable [] bytes) {
    out.writeInt(bytes == null ? -1 : bytes.length);
    out.write(requireNonNullElse(bytes, new byte[0]));
  }

  private static byte @Nullable [] take(ByteBuffer in) {
    int length = in.getInt();
    if (length < 0) {
      return null;
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
