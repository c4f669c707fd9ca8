package io.millrace.source.read;

import io.airlift.compress.Decompressor;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lzo.LzoDecompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Reads Hadoop's block format: a block's plain length, and then its chunks, each after its stored
 * length. Hadoop's own reader trusts those lengths, and takes a file that is cut short for whole.
 */
final class HadoopBlocks extends InputStream {
  /** Hadoop's chunks are 256 KiB unless it is told otherwise. */
  private static final int MAX_CHUNK_BYTES = (16 << 20) - 1;

  private final DataInputStream file;

  /** The file does not name its codec, so it is the first of these that reads a chunk. */
  private List<Decompressor> codecs =
      List.of(new SnappyDecompressor(), new LzoDecompressor(), new Lz4Decompressor());

  private ByteBuffer plain = ByteBuffer.allocate(0);
  private int leftInBlock;

  /** The file must support {@link InputStream#mark}. */
  HadoopBlocks(InputStream file) {
    this.file = new DataInputStream(file);
  }

  /** No text has such lengths at its start. An empty part is one block of no bytes. */
  static boolean startsAsOne(byte[] head) {
    ByteBuffer lengths = ByteBuffer.wrap(head);
    int block = 0;
    while (block == 0 && lengths.remaining() >= Integer.BYTES) {
      block = lengths.getInt();
    }
    if (lengths.remaining() < Integer.BYTES + 1) {
      return block == 0 && head.length > 0 && !lengths.hasRemaining();
    }
    int chunk = lengths.getInt();
    // In UTF-32 the next character would follow, where every codec starts with a length.
    return block > 0
        && chunk > 0
        && chunk <= Math.min(MAX_CHUNK_BYTES, 2L * block + Long.SIZE)
        && !isWideCharacter(lengths);
  }

  @Override
  public int read() throws IOException {
    return fill() ? Byte.toUnsignedInt(plain.get()) : -1;
  }

  @Override
  public int read(byte[] target, int from, int room) throws IOException {
    if (!fill()) {
      return -1;
    }
    int count = Math.min(room, plain.remaining());
    plain.get(target, from, count);
    return count;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private static boolean isWideCharacter(ByteBuffer rest) {
    return rest.remaining() >= Short.BYTES && rest.getShort() == 0;
  }

  private boolean fill() throws IOException {
    try {
      while (!plain.hasRemaining()) {
        if (leftInBlock > 0) {
          readChunk();
        } else if (Unpacking.peek(file, 1).length == 0) {
          return false;
        } else {
          leftInBlock = length(Integer.MAX_VALUE);
        }
      }
      return true;
    } catch (EOFException e) {
      throw new IOException("it ends inside a block of a Hadoop codec", e);
    }
  }

  private void readChunk() throws IOException {
    byte[] stored = new byte[length(MAX_CHUNK_BYTES)];
    file.readFully(stored);
    int room = Math.min(leftInBlock, MAX_CHUNK_BYTES);
    plain = plain.capacity() < room ? ByteBuffer.allocate(room) : plain;
    RuntimeException failure = null;
    for (Decompressor codec : codecs) {
      try {
        int count = codec.decompress(stored, 0, stored.length, plain.array(), 0, room);
        plain.clear().limit(count);
        leftInBlock -= count;
        codecs = List.of(codec);
        return;
      } catch (MalformedInputException | IllegalArgumentException e) {
        failure = e;
      }
    }
    throw new IOException("a block of it is not Hadoop's Snappy, LZ4 or LZO", failure);
  }

  private int length(int max) throws IOException {
    int length = file.readInt();
    if (length < 0 || length > max) {
      throw new IOException("a block of its Hadoop codec has a damaged length");
    }
    return length;
  }
}
