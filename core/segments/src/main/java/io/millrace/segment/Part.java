package io.millrace.segment;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** Part of a segment file whose size is known before it is written, as Druid's headers need. */
interface Part {
  long size();

  void writeTo(OutputStream out) throws IOException;

  static Part of(byte[] array, int length) {
    return new Part() {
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

  static Part of(byte... array) {
    return of(array, array.length);
  }

  /** Big-endian, as all of Druid's headers are. */
  static Part ofInts(int... values) {
    ByteBuffer buffer = ByteBuffer.allocate(Integer.BYTES * values.length);
    buffer.asIntBuffer().put(values);
    return of(buffer.array());
  }

  /** The part, after its size. */
  static Part sized(Part part) {
    return concat(ofInts(Math.toIntExact(part.size())), part);
  }

  static Part concat(Part... parts) {
    return concat(List.of(parts));
  }

  static Part concat(List<Part> parts) {
    return new Part() {
      @Override
      public long size() {
        return parts.stream().mapToLong(Part::size).sum();
      }

      @Override
      public void writeTo(OutputStream out) throws IOException {
        for (Part part : parts) {
          part.writeTo(out);
        }
      }
    };
  }
}
