package io.millrace.segment;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** Part of a segment file whose size is known before it is written, as Druid's headers need. */
interface SegmentPart {
  long size();

  void writeTo(OutputStream out) throws IOException;

  static SegmentPart of(byte[] array, int length) {
    return new SegmentPart() {
      @Override
      public long size() {
        return length;
      }

      @Override
      public void writeTo(OutputStream out) throws IOException {
        out.write(array, 0, length);
      }
    };
  }

  static SegmentPart of(byte... array) {
    return of(array, array.length);
  }

  /** Big-endian, as all of Druid's headers are. */
  static SegmentPart ofInts(int... values) {
    ByteBuffer buffer = ByteBuffer.allocate(Integer.BYTES * values.length);
    buffer.asIntBuffer().put(values);
    return of(buffer.array());
  }

  /** The part, after its size. */
  static SegmentPart sized(SegmentPart part) {
    return concat(ofInts(Math.toIntExact(part.size())), part);
  }

  static SegmentPart concat(SegmentPart... parts) {
    return concat(List.of(parts));
  }

  static SegmentPart concat(List<SegmentPart> parts) {
    return new SegmentPart() {
      @Override
      public long size() {
        return parts.stream().mapToLong(SegmentPart::size).sum();
      }

      @Override
      public void writeTo(OutputStream out) throws IOException {
        for (SegmentPart part : parts) {
          part.writeTo(out);
        }
      }
    };
  }
}
