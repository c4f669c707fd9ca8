package io.millrace.files;

import com.google.common.base.CharMatcher;
import io.millrace.dialect.addax.AddaxValues;
import io.millrace.dialect.addax.AddaxWriter;
import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.plugin.Plugins;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SpecNode;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.FilenameUtils;

/** Files of delimited text whose names have this stem and ending. */
public record TextFileSink(
    Path folder, String stem, String ending, Earlier earlier, TextStyle style, FileStyle file)
    implements Sink.Text {
  /** What a job does about the files of an earlier one. */
  enum Earlier {
    KEEP,
    DELETE,
    REFUSE
  }

  /** How lines are written as a file. */
  record FileStyle(List<String> header, Charset charset, boolean gzip) {}

  @Override
  public RowSink open(Plugins plugins) {
    return new TextFileRows(this);
  }

  static Sink read(
      SpecNode parameter,
      String usualEnding,
      Earlier earlier,
      Sink.TextStyle style,
      FileStyle file) {
    SpecNode name = parameter.require("fileName");
    if (name.text().isBlank() || CharMatcher.anyOf("/\\\0").matchesAnyOf(name.text())) {
      throw name.refusal("must be a name with no folder");
    }
    String ending = FilenameUtils.getExtension(name.text());
    return new TextFileSink(
        ExternalResources.folderToWrite(parameter.require("path")),
        FilenameUtils.removeExtension(name.text()),
        ending.isEmpty() ? usualEnding : "." + ending,
        earlier,
        style,
        file);
  }

  /** Reads Addax's writer. */
  public static final class Addax implements AddaxWriter {
    @Override
    public String type() {
      return "txtfilewriter";
    }

    @Override
    public Sink read(SpecNode parameter) {
      return TextFileSink.read(
          parameter,
          parameter.get("fileFormat").oneOf("text", "csv").equals("csv") ? ".csv" : ".txt",
          switch (parameter
              .require("writeMode")
              .oneOf("append", "truncate", "overwrite", "nonConflict")) {
            case "append" -> Earlier.KEEP;
            case "nonConflict" -> Earlier.REFUSE;
            default -> Earlier.DELETE;
          },
          new Sink.TextStyle(
              AddaxValues.separator(parameter, ","),
              true,
              parameter.optional("nullFormat").text(""),
              parameter
                  .optional("dateFormat")
                  .parseIfPresent(pattern -> DateTimeFormatter.ofPattern(pattern, Locale.US))),
          new FileStyle(
              parameter.optional("header").texts(),
              AddaxValues.charset(parameter),
              !parameter.optional("compress").oneOf("none", "", "gzip", "gz").matches("none|")));
    }

    @Override
    public List<String> columns(List<String> listed) {
      return List.of();
    }
  }
}
