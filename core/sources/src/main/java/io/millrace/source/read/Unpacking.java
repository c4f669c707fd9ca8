package io.millrace.source.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableSet;
import io.millrace.chunk.BadInputException;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.ArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** Takes the wrappings off a file, which its first bytes tell whatever its name is. */
final class Unpacking {
  private static final int BUFFER_BYTES = 64 << 10;

  /** Enough for xz -9. */
  private static final int MAX_DECODER_KIB = 128 << 10;

  private static final ImmutableSet<String> COMPRESSIONS =
      ImmutableSet.of(
          CompressorStreamFactory.GZIP,
          CompressorStreamFactory.BZIP2,
          CompressorStreamFactory.XZ,
          CompressorStreamFactory.ZSTANDARD,
          CompressorStreamFactory.SNAPPY_FRAMED,
          CompressorStreamFactory.LZ4_FRAMED);

  private Unpacking() {}

  /** The result supports {@link InputStream#mark}. */
  static InputStream decompress(InputStream file) throws IOException {
    InputStream in = new BufferedInputStream(file, 8 << 10);
    String compression = compression(in);
    if (compression == null) {
      return in;
    }
    InputStream buffered = new BufferedInputStream(in, BUFFER_BYTES);
    return new BufferedInputStream(
        new CompressorStreamFactory(true, MAX_DECODER_KIB)
            .createCompressorInputStream(compression, buffered));
  }

  /** Whether the file is UTF-8 text as it is stored, so that reading can start in its middle. */
  static boolean isBareText(byte[] head) throws IOException {
    InputStream in = new ByteArrayInputStream(head);
    boolean wideText = head.length > 1 && (head[0] == 0 || (head[0] & 0xFE) == 0xFE);
    return compression(in) == null
        && archive(in) == null
        && FileKind.of(in).isEmpty()
        && !wideText
        && !HadoopText.isCompressed(head);
  }

  private static @Nullable String compression(InputStream in) {
    try {
      String found = CompressorStreamFactory.detect(in);
      return COMPRESSIONS.contains(found) ? found : null;
    } catch (CompressorException none) {
      return null;
    }
  }

  /** Null if it is neither zip nor tar. */
  static @Nullable ArchiveInputStream<?> archive(InputStream in) throws IOException {
    byte[] head = peek(in, 512);
    if (ZipArchiveInputStream.matches(head, head.length)) {
      return new ZipArchiveInputStream(
          new BufferedInputStream(in, BUFFER_BYTES), UTF_8.name(), true, true);
    }
    return TarArchiveInputStream.matches(head, head.length) ? new TarArchiveInputStream(in) : null;
  }

  /** Whether a member of an archive is data, and not what a file manager left beside it. */
  static boolean isData(ArchiveEntry entry) {
    String name = entry.getName();
    if (name.equals("[Content_Types].xml") || name.equals("mimetype") || name.startsWith("xl/")) {
      throw new BadInputException("it is a spreadsheet's own file; save the sheet as CSV");
    }
    return !entry.isDirectory()
        && !name.startsWith("__MACOSX/")
        && !FilenameUtils.getName(name).matches("[._].*|Thumbs\\.db");
  }

  /** Spreadsheets call UTF-16 "Unicode text", and mark it. */
  static InputStream asUtf8(InputStream text, Charset unmarked) throws IOException {
    BOMInputStream marked =
        BOMInputStream.builder()
            .setInputStream(text)
            .setByteOrderMarks(
                ByteOrderMark.UTF_16LE,
                ByteOrderMark.UTF_16BE,
                ByteOrderMark.UTF_32LE,
                ByteOrderMark.UTF_32BE)
            .get();
    Charset charset = marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : unmarked;
    return charset.equals(UTF_8)
        ? marked
        : ReaderInputStream.builder()
            .setReader(new InputStreamReader(marked, charset.newDecoder()))
            .setCharset(UTF_8)
            .get();
  }

  static byte[] peek(InputStream in, int length) throws IOException {
    in.mark(length);
    byte[] head = in.readNBytes(length);
    in.reset();
    return head;
  }
}
