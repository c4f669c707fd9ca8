package io.millrace.format.morphline;

import com.google.common.base.Strings;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigIncluderClasspath;
import com.typesafe.config.ConfigIncluderFile;
import com.typesafe.config.ConfigIncluderURL;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigValue;
import io.millrace.event.Flatten;
import io.millrace.format.csv.DelimitedFormat;
import io.millrace.format.json.JsonFormat;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.pipeline.Secret;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SpecNode;
import java.io.File;
import java.net.URL;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Reads a morphline's part of a spec. It looks into the config without compiling it, and reads
 * nothing that it includes.
 */
public final class MorphlineSpecs {
  private static final Pattern ONE_BYTE_BREAKS =
      Pattern.compile("(?i)utf-?8|us-ascii|iso-8859-\\d+|windows-125\\d");

  private final SpecNode spec;
  private final Config morphline;

  MorphlineSpecs(SpecNode spec) {
    this.spec = spec;
    morphline = chosen(spec.get("config").text(""), spec.get("id").text(""));
  }

  /** The one of {@code inputFormat}, or else of {@code transformSpec}. */
  public static @Nullable MorphlineSpec read(SpecNode transforms, SpecNode io) {
    SpecNode format = io.get("inputFormat");
    SpecNode payload =
        format.get("type").text("").equals("kafka") ? format.get("valueFormat") : format;
    SpecNode step = transforms.get("morphline");
    boolean isFormat = payload.get("type").text("").equals("morphline");
    if (isFormat && step.isPresent()) {
      throw step.refusal("a pipeline has one morphline, and the inputFormat is one already");
    }
    return isFormat || step.isPresent()
        ? new MorphlineSpecs(isFormat ? payload : step).script(isFormat)
        : null;
  }

  /** What the first command reads, so that each event can be given to it alone. */
  Format cutter() {
    Config json = reader("readJson");
    Config csv = reader("readCSV");
    Config text = csv != null ? csv : reader("readLine");
    if (json != null) {
      return new JsonFormat(Map.of(), Flatten.NONE);
    }
    String quote = text == null ? "" : setting(text, "quoteChar", "");
    if (text == null
        || !ONE_BYTE_BREAKS.matcher(setting(text, "charset", "UTF-8")).matches()
        || !"\"".contains(quote)) {
      return new MorphlineFormat();
    }
    int skipped =
        Set.of("true", "yes", "on").contains(setting(text, "ignoreFirstLine", "")) ? 1 : 0;
    return new DelimitedFormat(
        Strings.padEnd(setting(text, "separator", ","), 1, ','),
        !quote.isEmpty(),
        List.of("line"),
        false,
        skipped,
        "\u0001",
        false);
  }

  private MorphlineSpec script(boolean takesBytes) {
    SpecNode config = spec.get("config");
    SpecNode file = config.isPresent() ? spec.get("file") : spec.require("file");
    ExternalResources.refuseHidden(config);
    Map<String, String> fields = new LinkedHashMap<>();
    spec.get("fields")
        .keys()
        .forEach(name -> fields.put(name, spec.get("fields").get(name).text()));
    Set<String> commands = new HashSet<>();
    collectKeys(morphline.root(), commands);
    return new MorphlineSpec(
        file.text("config"),
        file.isPresent() ? ExternalResources.file(file) : null,
        config.isPresent() ? new Secret.Literal(config.text()) : null,
        Strings.emptyToNull(spec.get("id").text("")),
        ExternalResources.secrets(spec.get("variables")),
        fields,
        takesBytes,
        takesBytes && cutter() instanceof DelimitedFormat text && text.skipLines() > 0,
        commands);
  }

  private @Nullable Config reader(String name) {
    try {
      List<? extends Config> commands = morphline.getConfigList("commands");
      // A setting that waits for a variable would be misread.
      return !commands.isEmpty() && commands.get(0).hasPath(name) && commands.get(0).isResolved()
          ? commands.get(0).getConfig(name)
          : null;
    } catch (ConfigException e) {
      return null;
    }
  }

  private static String setting(Config command, String key, String fallback) {
    return command.hasPath(key) ? String.valueOf(command.getAnyRef(key)) : fallback;
  }

  private static void collectKeys(ConfigValue value, Set<String> keys) {
    if (value instanceof ConfigList list) {
      list.forEach(element -> collectKeys(element, keys));
    } else if (value instanceof ConfigObject object) {
      try {
        keys.addAll(object.keySet());
        object.values().forEach(member -> collectKeys(member, keys));
      } catch (ConfigException.NotResolved e) {
        LoggerFactory.getLogger(MorphlineSpecs.class)
            .debug("a part of the morphline waits for a variable");
      }
    }
  }

  /** What is wrong with a config is said when it is compiled. */
  private static Config chosen(String text, String id) {
    try {
      return ConfigFactory.parseString(
              text, ConfigParseOptions.defaults().setIncluder(new NoIncludes()))
          .resolve(ConfigResolveOptions.noSystem().setAllowUnresolved(true))
          .getConfigList("morphlines")
          .stream()
          .filter(each -> id.isEmpty() || id.equals(each.getString("id")))
          .map(Config.class::cast)
          .findFirst()
          .orElse(ConfigFactory.empty());
    } catch (ConfigException | StackOverflowError e) {
      return ConfigFactory.empty();
    }
  }

  private static final class NoIncludes
      implements ConfigIncluder, ConfigIncluderFile, ConfigIncluderURL, ConfigIncluderClasspath {
    @Override
    public ConfigIncluder withFallback(ConfigIncluder fallback) {
      return this;
    }

    @Override
    public ConfigObject include(ConfigIncludeContext context, String what) {
      return ConfigFactory.empty().root();
    }

    @Override
    public ConfigObject includeFile(ConfigIncludeContext context, File what) {
      return include(context, "");
    }

    @Override
    public ConfigObject includeURL(ConfigIncludeContext context, URL what) {
      return include(context, "");
    }

    @Override
    public ConfigObject includeResources(ConfigIncludeContext context, String what) {
      return include(context, "");
    }
  }
}
