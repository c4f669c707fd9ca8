package io.millrace.source.read;

import com.google.common.base.Utf8;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lzo.LzopHadoopStreams;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.apache.hadoop.io.compress.DecompressorStream;
import org.apache.hadoop.io.compress.zlib.BuiltInZlibInflater;

/**
 * Unpacks what Hadoop's own codecs wrote: {@code .deflate}, {@code .snappy}, {@code .lz4}, {@code
 * .lzo_deflate} and {@code .lzo}. Most have no magic number, so only text can be told from them.
 */
final class HadoopText {
  private static final int HEAD_BYTES = 4 << 10;
  private static final int BUFFER_BYTES = 64 << 10;
  private static final byte[] LZOP_MAGIC = HexFormat.of().parseHex("894c5a4f000d0a1a0a");

  private HadoopText() {}

  /** The file and the result support {@link InputStream#mark}. */
  static InputStream decompress(InputStream file) throws IOException {
    byte[] head = Unpacking.peek(file, HEAD_BYTES);
    if (isZlib(head)) {
      return new BufferedInputStream(
          new DecompressorStream(file, new BuiltInZlibInflater(), BUFFER_BYTES));
    }
    if (isLzop(head)) {
      return new BufferedInputStream(new LzopParts(file));
    }
    return HadoopBlocks.startsAsOne(head) ? new BufferedInputStream(new HadoopBlocks(file)) : file;
  }

  static boolean isCompressed(byte[] head) {
    return isZlib(head) || isLzop(head) || HadoopBlocks.startsAsOne(head);
  }

  /** Text can start with zlib's two bytes, as {@code x^2} does, but does not go on as zlib. */
  private static boolean isZlib(byte[] head) {
    if (head.length == 0 || head[0] != 'x') {
      return false;
    }
    Inflater inflater = new Inflater();
    try {
      inflater.setInput(head);
      int length = inflater.inflate(new byte[BUFFER_BYTES]);
      return inflater.finished() || (length > 0 && !Utf8.isWellFormed(head));
    } catch (DataFormatException e) {
      return false;
    } finally {
      inflater.end();
    }
  }

  private static boolean isLzop(byte[] head) {
    return Arrays.equals(Arrays.copyOf(head, LZOP_MAGIC.length), LZOP_MAGIC);
  }

  /** The library stops at the end of one file, and merged parts are several. */
  private static final class LzopParts extends InputStream {
    private final InputStream file;
    private InputStream part = nullInputStream();

    LzopParts(InputStream file) {
      this.file = file;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] target, int from, int room) throws IOException {
      try {
        int count = part.read(target, from, room);
        while (count < 0 && Unpacking.peek(file, 1).length > 0) {
          part = new LzopHadoopStreams().createInputStream(file);
          count = part.read(target, from, room);
        }
        return count;
      } catch (MalformedInputException e) {
        throw new IOException("its lzop data is damaged", e);
      }
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
