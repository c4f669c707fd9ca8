package io.millrace.druid.reader;

import com.google.common.base.Splitter;
import com.google.common.collect.Multimaps;
import io.millrace.columns.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.IOUtils;
import org.apache.druid.utils.CompressionUtils;

/** Unpacks some columns of a segment, and leaves holes in its data files where the others are. */
final class PartialUnzip {
  private static final String DIRECTORY = "meta.smoosh";
  private static final int BUFFER_BYTES = 256 << 10;

  /** A line of the directory. */
  private record Part(String name, int file, long start, long end) {
    static Part parse(String line) {
      List<String> fields = Splitter.on(',').splitToList(line);
      return new Part(
          fields.get(0),
          Integer.parseInt(fields.get(1)),
          Long.parseLong(fields.get(2)),
          Long.parseLong(fields.get(3)));
    }

    /** A column's further parts have names that start with its own. */
    boolean serves(Collection<String> columns) {
      return name.endsWith(".drd")
          || name.equals(Schema.TIME_NAME)
          || columns.stream()
              .anyMatch(
                  column ->
                      name.equals(column)
                          || name.startsWith(column + ".")
                          || name.startsWith(column + "_"));
    }

    String fileName() {
      return String.format(Locale.ROOT, "%05d.smoosh", file);
    }
  }

  private PartialUnzip() {}

  static void unzip(Path archive, Collection<String> columns, Path folder) throws IOException {
    try (ZipFile zip = ZipFile.builder().setPath(archive).get()) {
      if (zip.getEntry(DIRECTORY) == null) {
        CompressionUtils.unzip(archive.toFile(), folder.toFile());
        return;
      }
      for (String name : List.of("version.bin", DIRECTORY)) {
        try (InputStream in = zip.getInputStream(entry(zip, name))) {
          Files.copy(in, folder.resolve(name));
        }
      }
      List<Part> parts =
          Files.readAllLines(folder.resolve(DIRECTORY)).stream()
              .skip(1)
              .map(Part::parse)
              .sorted(Comparator.comparingLong(Part::start))
              .toList();
      for (Collection<Part> ofFile : Multimaps.index(parts, Part::file).asMap().values()) {
        String name = ofFile.iterator().next().fileName();
        // Druid maps every data file, even one of which it reads nothing.
        copy(
            zip,
            entry(zip, name),
            ofFile.stream().filter(part -> part.serves(columns)).toList(),
            folder.resolve(name));
      }
    }
  }

  private static ZipArchiveEntry entry(ZipFile zip, String name) throws IOException {
    return Optional.ofNullable(zip.getEntry(name))
        .orElseThrow(() -> new IOException("it has no " + name));
  }

  private static void copy(ZipFile zip, ZipArchiveEntry entry, Collection<Part> parts, Path target)
      throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    try (InputStream in = zip.getInputStream(entry);
        RandomAccessFile out = new RandomAccessFile(target.toFile(), "rw")) {
      out.setLength(entry.getSize());
      long position = 0;
      for (Part part : parts) {
        IOUtils.skipFully(in, part.start - position, () -> buffer);
        out.seek(part.start);
        IOUtils.copyLarge(
            in, Channels.newOutputStream(out.getChannel()), 0, part.end - part.start, buffer);
        position = part.end;
      }
    }
  }
}
