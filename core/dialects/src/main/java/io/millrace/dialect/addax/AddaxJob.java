package io.millrace.dialect.addax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.CharMatcher;
import com.google.common.primitives.Longs;
import io.millrace.dialect.druid.PipelineSpecs;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.RateLimit;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Tuning;
import io.millrace.plugin.Plugins;
import io.millrace.spec.SpecNode;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compiles an Addax job to the pipeline that any other spec comes to. */
public final class AddaxJob {
  private static final Pattern SHAPE =
      Pattern.compile("(?s)(?=.*\"job\"\\s*:\\s*\\{)(?=.*\"reader\"\\s*:)(?=.*\"content\"\\s*:)");
  private static final int MAX_CHANNELS = 256;

  private static final String SEGMENTS = "millracewriter";

  /**
   * What a writer comes to.
   *
   * @param spec holds any {@code dataSchema} and {@code tuningConfig}
   */
  private record Output(
      String datasource, @Nullable Sink sink, List<String> columns, SpecNode spec) {}

  private AddaxJob() {}

  /** Tells by the text, which is no JSON until its variables are filled in. */
  public static boolean isOne(String text) {
    return SHAPE.matcher(text).lookingAt();
  }

  public static Pipeline read(SpecNode root) {
    SpecNode setting = root.require("job").optional("setting");
    setting.accept("dryRun");
    SpecNode content = AddaxValues.only(root.require("job").require("content"));
    RateLimit pace =
        pace(setting.get("speed"), root.get("core").json().at("/transport/channel/speed"));
    root.accept("common");
    AddaxVariables.warnOfUnset(root.json(), root.context());

    SpecNode written = content.require("reader");
    AddaxReader.Parts reader =
        written
            .require("name")
            .extension(AddaxReader.class, "reader")
            .read(written.require("parameter"), pace.channels());
    root.context().sourceRead = true;
    Output writer = output(content.require("writer"));
    requireSameWidth(content, writer.columns().size());
    if (writer.sink() == null && pace.hasRate()) {
      setting.get("speed").warn("a rate has no effect on a job that writes segments");
    }
    Format format =
        reader
            .format()
            .edited(AddaxTransformers.read(content.optional("transformer")), writer.columns());
    SpecNode spec = writer.spec();
    Pipeline pipeline =
        PipelineSpecs.pipeline(
            writer.datasource(), reader.source(), format, null, writer.sink(), spec, spec);
    return pipeline.tuned(limited(pipeline.tuning(), setting.optional("errorLimit"), pace));
  }

  private static Output output(SpecNode writer) {
    SpecNode name = writer.require("name");
    SpecNode parameter = writer.optional("parameter");
    List<String> columns = AddaxValues.names(parameter.get("column"));
    if (name.text().equals(SEGMENTS)) {
      return new Output(
          PipelineSpecs.datasource(parameter.require("dataSchema")), null, columns, parameter);
    }
    Plugins plugins = writer.context().plugins;
    AddaxWriter kind =
        plugins
            .find(AddaxWriter.class, name.text())
            .orElseThrow(
                () ->
                    name.unsupported(
                        "writer", SEGMENTS + ", " + plugins.choices(AddaxWriter.class)));
    return new Output(
        name.text(),
        kind.read(parameter),
        kind.columns(columns),
        new SpecNode(MissingNode.getInstance(), "$", writer.context()));
  }

  /** Found now if the job's text shows it, since {@code preSql} may empty a table. */
  private static void requireSameWidth(SpecNode content, int written) {
    JsonNode parameter = content.json().at("/reader/parameter");
    JsonNode read = parameter.path("column");
    boolean known =
        !read.isEmpty()
            && parameter.findValue("querySql") == null
            && read.valueStream()
                .noneMatch(each -> CharMatcher.anyOf("*,").matchesAnyOf(each.asText()));
    if (known && written > 0 && written != read.size()) {
      throw content.refusal(
          "the reader has %d columns, and the writer %d".formatted(read.size(), written));
    }
  }

  /** With a rate for each channel too, the two rates give the number of channels. */
  private static RateLimit pace(SpecNode speed, JsonNode perChannel) {
    long rows = Math.max(0, speed.get("record").number(0, Long.MIN_VALUE, Long.MAX_VALUE));
    long bytes = Math.max(0, speed.get("byte").number(0, Long.MIN_VALUE, Long.MAX_VALUE));
    long channels =
        Map.of("record", rows, "byte", bytes).entrySet().stream()
            .filter(rate -> rate.getValue() > 0 && perChannel.path(rate.getKey()).asLong() > 0)
            .mapToLong(rate -> rate.getValue() / perChannel.path(rate.getKey()).asLong())
            .min()
            .orElse(speed.get("channel").number(1, Long.MIN_VALUE, Long.MAX_VALUE));
    int count = (int) Longs.constrainToRange(channels, 1, MAX_CHANNELS);
    return new RateLimit(
        count,
        rows > 0 ? rows : Math.max(0, perChannel.path("record").asLong()) * count,
        bytes > 0 ? bytes : Math.max(0, perChannel.path("byte").asLong()) * count);
  }

  private static Tuning limited(Tuning tuning, SpecNode limit, RateLimit pace) {
    SpecNode rows = limit.optional("record");
    SpecNode share = limit.optional("percentage");
    Double fraction = share.parseIfPresent(Double::valueOf);
    if (fraction != null && !(fraction >= 0 && fraction <= 1)) {
      throw share.refusal("is a fraction from 0 to 1");
    }
    return tuning.limited(
        rows.number(tuning.maxRejects(), 0, Long.MAX_VALUE),
        rows.isPresent() ? null : fraction,
        pace);
  }
}
