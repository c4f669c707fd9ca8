package io.millrace.source.read;

import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Chunks;
import io.millrace.chunk.InputFile;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.SplitReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalDouble;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.ArchiveInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Cuts one file into chunks: plain or compressed, and each file in it if it is an archive. */
final class FileChunks implements SplitReader {
  /** No real file shrinks more, and one that does is allowed only the spec's stated size. */
  private static final long MAX_RATIO = 1_000;

  private final Pipeline pipeline;
  private final long storedSize;
  private final StoredBytes stored;
  private final @Nullable ArchiveInputStream<?> archive;
  private @Nullable Chunks current;
  private Chunk.Place place;
  private int members;
  private long unpackedBytes;

  /** {@code local} is where the file is on this machine, if it is. */
  FileChunks(Pipeline pipeline, StoredBytes stored, @Nullable Path local, Chunk.Place start)
      throws IOException {
    this.pipeline = pipeline;
    this.stored = stored;
    storedSize = stored.size();
    place = start;
    try {
      InputStream content = Unpacking.decompress(stored);
      archive = Unpacking.archive(content);
      current = archive == null ? open(content, local, start) : nextMember(start);
    } catch (IOException | RuntimeException e) {
      stored.close();
      throw e;
    }
  }

  @Override
  public @Nullable Chunk next() throws IOException {
    while (current != null) {
      Chunk chunk = current.next();
      if (chunk != null) {
        place = current.place();
        return chunk;
      }
      current.close();
      current = nextMember(Chunk.Place.START);
    }
    return null;
  }

  @Override
  public Chunk.Place place() {
    return place;
  }

  @Override
  public long storedBytesRead() {
    OptionalDouble share =
        current == null || archive != null ? OptionalDouble.empty() : current.shareRead();
    return share.isPresent()
        ? (long) (share.getAsDouble() * (double) storedSize)
        : stored.position();
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(current, archive, stored);
  }

  /** The member that a place is in or, if it is in none, the next. */
  private @Nullable Chunks nextMember(Chunk.Place start) throws IOException {
    if (archive == null) {
      return null;
    }
    for (ArchiveEntry entry = archive.getNextEntry();
        entry != null;
        entry = archive.getNextEntry()) {
      Chunk.Member member = new Chunk.Member(members++, entry.getName());
      if (Unpacking.isData(entry)
          && (start.member() == null || start.member().index() == member.index())) {
        return open(
            Unpacking.decompress(CloseShieldInputStream.wrap(archive)), null, start.with(member));
      }
    }
    return null;
  }

  private Chunks open(InputStream content, @Nullable Path file, Chunk.Place start)
      throws IOException {
    InputFile input =
        new InputFile() {
          @Override
          public InputStream bytes() {
            return limited(content);
          }

          @Override
          public InputStream text(Charset charset) throws IOException {
            InputStream text = HadoopText.decompress(content);
            Optional<FileKind> kind = FileKind.of(text);
            if (kind.isPresent()) {
              throw new BadInputException("it is " + kind.get().advice);
            }
            return Unpacking.asUtf8(limited(text), charset);
          }

          @Override
          public Optional<Path> path() {
            return Optional.ofNullable(file);
          }
        };
    return pipeline.format().chunks(pipeline, input, start);
  }

  private InputStream limited(InputStream content) {
    long allowed = pipeline.tuning().limits().decompressedBytes();
    return new ProxyInputStream(content) {
      @Override
      protected void afterRead(int count) {
        unpackedBytes += Math.max(0, count);
        if (unpackedBytes > allowed
            && unpackedBytes / MAX_RATIO > Math.max(storedSize, stored.position())) {
          throw new BadInputException(
              "it grows over %,d times when it is decompressed, and past the limit of %,d bytes (tuningConfig.limits.decompressedBytes)"
                  .formatted(MAX_RATIO, allowed));
        }
      }
    };
  }
}
