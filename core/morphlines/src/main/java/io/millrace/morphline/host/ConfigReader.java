package io.millrace.morphline.host;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigResolver;
import com.typesafe.config.ConfigSyntax;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import io.millrace.morphline.Access;
import io.millrace.morphline.MorphlineException;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads HOCON and picks the morphline. Nothing outside the text is read without the policy. */
public final class ConfigReader {
  private final Compilation compilation;

  ConfigReader(Compilation compilation) {
    this.compilation = compilation;
  }

  public Config read(Path file) {
    return read(
        file.toString(),
        requireNonNull(file.toAbsolutePath().getParent()),
        options -> ConfigFactory.parseFile(file.toFile(), options));
  }

  public Config read(String name, String text) {
    return read(name, Path.of(""), options -> ConfigFactory.parseString(text, options));
  }

  private Config read(String name, Path folder, Function<ConfigParseOptions, Config> parser) {
    ConfigParseOptions options =
        ConfigParseOptions.defaults()
            .setSyntax(ConfigSyntax.CONF)
            .setAllowMissing(false)
            .setOriginDescription(name)
            .setIncluder(new Includer(compilation, folder));
    try {
      Config parsed = parser.apply(options);
      Config resolved =
          ConfigFactory.parseMap(compilation.options().variables(), "variables")
              .withFallback(overridingProperties(parsed))
              .withFallback(parsed)
              .resolve(ConfigResolveOptions.noSystem().appendResolver(new OutsideVariables()));
      if (!resolved.hasPath("morphlines") || resolved.getConfigList("morphlines").isEmpty()) {
        throw new IllegalArgumentException("`morphlines` must list at least one morphline");
      }
      return ClassNamedCommands.disguise(choose(resolved.getConfigList("morphlines")));
    } catch (IllegalArgumentException e) {
      throw new MorphlineException(name + ": " + e.getMessage(), e);
    }
  }

  /** As in Kite, a system property overrides the variable of its name. */
  private Config overridingProperties(Config parsed) {
    Properties overrides = new Properties();
    for (String name : System.getProperties().stringPropertyNames()) {
      if (parsed.root().containsKey(StringUtils.substringBefore(name, "."))
          && compilation.allows(new Access(Access.Kind.VARIABLE, name))) {
        overrides.setProperty(name, System.getProperty(name));
      }
    }

    return ConfigFactory.parseProperties(overrides);
  }

  private Config choose(List<? extends Config> morphlines) {
    String id = StringUtils.trimToEmpty(compilation.options().id());
    if (id.isEmpty()) {
      return morphlines.get(0);
    }
    List<String> ids =
        morphlines.stream().map(each -> each.hasPath("id") ? each.getString("id") : "").toList();
    if (!ids.contains(id)) {
      throw new IllegalArgumentException(
          "morphline id `" + id + "` not found" + Refusals.hint(id, ids));
    }
    return morphlines.get(ids.indexOf(id));
  }

  private final class OutsideVariables implements ConfigResolver {
    @Override
    public @Nullable ConfigValue lookup(String path) {
      String value = compilation.outsideVariable(String.join(".", ConfigUtil.splitPath(path)));
      return value == null ? null : ConfigValueFactory.fromAnyRef(value, "variable " + path);
    }

    @Override
    public ConfigResolver withFallback(ConfigResolver fallback) {
      return this;
    }
  }
}
