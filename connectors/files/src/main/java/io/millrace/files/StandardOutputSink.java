package io.millrace.files;

import io.millrace.chunk.BadInputException;
import io.millrace.dialect.addax.AddaxValues;
import io.millrace.dialect.addax.AddaxWriter;
import io.millrace.event.Row;
import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.plugin.Plugins;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecNode;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;

/** Prints each row's line or, unless they are {@code shown}, drops it. */
public record StandardOutputSink(boolean shown, TextStyle style) implements Sink.Text, RowSink {
  private static final OutputStream OUT =
      new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 64 << 10);

  @Override
  public RowSink open(Plugins plugins) {
    return this;
  }

  @Override
  public void check() {}

  @Override
  public Map<Integer, String> write(List<Row> rows) {
    try {
      synchronized (OUT) {
        Row.Line.write(shown ? rows : List.of(), OUT);
        OUT.flush();
      }
    } catch (IOException e) {
      throw new BadInputException("cannot write to standard output: " + e.getMessage());
    }
    return Map.of();
  }

  /** Reads Addax's writer, which may name a file instead. */
  public static final class Addax implements AddaxWriter {
    @Override
    public String type() {
      return "streamwriter";
    }

    @Override
    public Sink read(SpecNode parameter) {
      Sink.TextStyle style =
          new Sink.TextStyle(
              parameter.optional("fieldDelimiter").text("\t"),
              false,
              parameter.optional("nullFormat").text("NULL"),
              null);
      Charset charset = AddaxValues.charset(parameter);
      if (parameter.optional("path").isPresent()) {
        return TextFileSink.read(
            parameter,
            "",
            TextFileSink.Earlier.DELETE,
            style,
            new TextFileSink.FileStyle(List.of(), charset, false));
      }
      boolean print = parameter.get("print").flag(true);
      if (print) {
        parameter.needs(RequiredAccess.Kind.OUTPUT, "/dev/stdout");
      }
      return new StandardOutputSink(print, style);
    }

    @Override
    public List<String> columns(List<String> listed) {
      return List.of();
    }
  }
}
