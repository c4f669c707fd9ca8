package io.millrace.parser;

import io.millrace.fleet.wire.Frame;
import io.millrace.fleet.wire.Message;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The values of many records, end to end in one array.
 *
 * @param start where the first value begins
 * @param ends where each value ends
 * @param offsets each record's offset in its partition
 */
record Pack(byte[] bytes, int start, int[] ends, long[] offsets) {
  private static final int INDEX_BYTES_PER_RECORD = Integer.BYTES + Long.BYTES;

  /** A frame whose payload is the values, then their lengths, then their offsets. */
  static byte[] encode(List<ConsumerRecord<byte[], byte[]>> records, Message.Packed.Lag lag) {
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
    ByteBuffer out =
        Frame.allocate(
            new Message.Packed(count, offsets[count - 1] + 1, lag),
            total + INDEX_BYTES_PER_RECORD * count);
    for (int i = 0; i < count; i++) {
      if (lengths[i] > 0) {
        out.put(records.get(i).value());
      }
    }
    out.asIntBuffer().put(lengths);
    out.position(out.position() + Integer.BYTES * count).asLongBuffer().put(offsets);
    return out.array();
  }

  static Pack of(ByteBuffer payload, int count) {
    int indexStart = payload.limit() - INDEX_BYTES_PER_RECORD * count;
    int[] ends = new int[count];
    long[] offsets = new long[count];
    payload.position(indexStart).asIntBuffer().get(ends);
    payload.position(indexStart + Integer.BYTES * count).asLongBuffer().get(offsets);
    for (int i = 0, end = payload.arrayOffset(); i < count; i++) {
      end += ends[i];
      ends[i] = end;
    }
    return new Pack(payload.array(), payload.arrayOffset(), ends, offsets);
  }

  /** The offset of the record that holds a byte. */
  long offsetOf(int position) {
    int found = Arrays.binarySearch(ends, position);
    int record = found < 0 ? -found - 1 : found;
    while (record < ends.length - 1 && ends[record] <= position) {
      record++;
    }
    return offsets[record];
  }
}
