package io.millrace.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Split;
import io.millrace.event.Row;
import io.millrace.format.positional.LineWriter;
import io.millrace.pipeline.RowSink;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.CharsetEncoder;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes delimited text to a file of its own. A failure ends the job, since a retry would repeat
 * rows.
 */
final class TextFileRows implements RowSink {
  private final TextFileSink spec;
  private final TextFileSink.FileStyle style;
  private final String ending;
  private final @Nullable CharsetEncoder narrowEncoder;
  private @Nullable Output output;

  private record Output(FileChannel file, OutputStream lines, OutputStreamWriter text) {}

  TextFileRows(TextFileSink spec) {
    this.spec = spec;
    style = spec.file();
    ending = spec.ending() + (style.gzip() ? ".gz" : "");
    narrowEncoder = style.charset().equals(UTF_8) ? null : style.charset().newEncoder();
  }

  @Override
  public void check() throws IOException {
    Files.createDirectories(spec.folder());
  }

  /** Only the names that such a job makes are its own, and not all that start like them. */
  @Override
  public void beginJob(List<Split> inputs) throws IOException {
    check();
    String own =
        Pattern.quote(spec.stem())
            + "(_\\d{8}[_-][\\w-]+)?"
            + Pattern.quote(spec.ending())
            + "(\\.gz)?";
    List<Path> earlier =
        MoreFiles.listFiles(spec.folder()).stream()
            .filter(file -> file.getFileName().toString().matches(own))
            .toList();
    if (spec.earlier() == TextFileSink.Earlier.DELETE) {
      refuseToDelete(inputs, earlier);
    }
    for (Path file : earlier) {
      if (spec.earlier() == TextFileSink.Earlier.REFUSE) {
        throw new BadInputException(file + " exists, and the writeMode is nonConflict");
      }
      if (spec.earlier() == TextFileSink.Earlier.DELETE) {
        Files.delete(file);
      }
    }
  }

  @Override
  public Map<Integer, String> write(List<Row> rows) {
    Map<Integer, String> refused = new HashMap<>();
    try {
      Output open = output != null ? output : create();
      output = open;
      if (narrowEncoder == null) {
        Row.Line.write(rows, open.lines);
      } else {
        for (int index = 0; index < rows.size(); index++) {
          String line = ((Row.Line) rows.get(index)).text();
          if (narrowEncoder.canEncode(line)) {
            open.text.write(line);
          } else {
            refused.put(index, "it has a character that " + style.charset() + " lacks");
          }
        }
      }
      open.text.flush();
      open.file.force(false);
    } catch (IOException | UncheckedIOException e) {
      throw new BadInputException("cannot write in " + spec.folder() + ": " + e.getMessage());
    }
    return refused;
  }

  @Override
  public void finish() {
    try {
      close();
    } catch (IOException e) {
      throw new BadInputException("cannot write in " + spec.folder() + ": " + e.getMessage());
    }
  }

  @Override
  public void close() throws IOException {
    Output closing = output;
    output = null;
    if (closing != null) {
      closing.text.close();
    }
  }

  private static void refuseToDelete(List<Split> inputs, List<Path> doomed) throws IOException {
    Set<Path> real = new HashSet<>();
    for (Path file : doomed) {
      real.add(file.toFile().getCanonicalFile().toPath());
    }
    for (Split input : inputs) {
      if (real.contains(new File(input.name()).getCanonicalFile().toPath())) {
        throw new BadInputException(
            "the writeMode would delete " + input.name() + ", which the job reads");
      }
    }
  }

  private Output create() throws IOException {
    FileChannel file;
    try {
      file = createFile("");
    } catch (FileAlreadyExistsException e) {
      String day = DateTimeFormatter.BASIC_ISO_DATE.format(LocalDate.now(ZoneOffset.UTC));
      file = createFile("_" + day + "_" + UUID.randomUUID());
    }
    OutputStream bytes = Channels.newOutputStream(file);
    OutputStream lines = style.gzip() ? new GZIPOutputStream(bytes, 64 << 10, true) : bytes;
    OutputStreamWriter text = new OutputStreamWriter(lines, style.charset());
    if (!style.header().isEmpty()) {
      text.write(LineWriter.header(spec.style(), style.header()).text());
      text.flush();
    }
    return new Output(file, lines, text);
  }

  private FileChannel createFile(String middle) throws IOException {
    return FileChannel.open(
        spec.folder().resolve(spec.stem() + middle + ending),
        StandardOpenOption.CREATE_NEW,
        StandardOpenOption.WRITE);
  }
}
