package io.millrace.format.parquet;

import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import io.millrace.chunk.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Parquet's own codecs need a running Hadoop. These are the same libraries without it. */
final class ParquetCodecs implements CompressionCodecFactory {
  private interface Inflater {
    byte[] inflate(byte[] compressed, int size) throws IOException;
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
    return new Pages(
        switch (codec) {
          case UNCOMPRESSED -> (page, size) -> page;
          case GZIP ->
              (page, size) -> new GZIPInputStream(new ByteArrayInputStream(page)).readNBytes(size);
          case SNAPPY -> of(new SnappyDecompressor());
          case ZSTD -> of(new ZstdDecompressor());
          case LZ4_RAW -> of(new Lz4Decompressor());
          default ->
              throw new BadInputException(
                  "it is compressed with " + codec + "; use Snappy, gzip, Zstandard or LZ4_RAW");
        });
  }

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName codec) {
    throw new UnsupportedOperationException("these codecs only read");
  }

  @Override
  public void release() {}

  private static Inflater of(Decompressor decompressor) {
    return (page, size) -> {
      byte[] plain = new byte[size];
      decompressor.decompress(page, 0, page.length, plain, 0, size);
      return plain;
    };
  }

  private record Pages(Inflater inflater) implements BytesInputDecompressor {
    @Override
    public BytesInput decompress(BytesInput page, int size) throws IOException {
      if (size > Runtime.getRuntime().maxMemory() / 8) {
        throw new BadInputException(
            "it has a page of %,d bytes, which is too large for this heap".formatted(size));
      }
      return BytesInput.from(inflater.inflate(page.toInputStream().readAllBytes(), size));
    }

    @Override
    public void decompress(ByteBuffer input, int compressedSize, ByteBuffer output, int size) {
      throw new UnsupportedOperationException("pages are read on the heap");
    }

    @Override
    public void release() {}
  }
}
