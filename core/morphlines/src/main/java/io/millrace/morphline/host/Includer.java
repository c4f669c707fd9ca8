package io.millrace.morphline.host;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigIncluderClasspath;
import com.typesafe.config.ConfigIncluderFile;
import com.typesafe.config.ConfigIncluderURL;
import com.typesafe.config.ConfigObject;
import io.millrace.morphline.Access;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Every form of HOCON's {@code include}, each put to the policy first. */
record Includer(Compilation compilation, Path folder)
    implements ConfigIncluder, ConfigIncluderFile, ConfigIncluderURL, ConfigIncluderClasspath {
  @Override
  public ConfigIncluder withFallback(ConfigIncluder fallback) {
    return this;
  }

  @Override
  public ConfigObject include(ConfigIncludeContext context, String name) {
    try {
      return includeURL(context, new URL(name));
    } catch (MalformedURLException notAnAddress) {
      return includeFile(context, folder.resolve(name).toFile());
    }
  }

  @Override
  public ConfigObject includeFile(ConfigIncludeContext context, File file) {
    Path path = compilation.requireFile(Access.Kind.READ_FILE, file.getPath());
    // The parser tries these endings too.
    Stream.of(".conf", ".json", ".properties")
        .map(ending -> path + ending)
        .filter(name -> new File(name).exists())
        .forEach(name -> compilation.require(Access.Kind.READ_FILE, name));
    Includer nested = new Includer(compilation, requireNonNullElse(path.getParent(), path));
    return ConfigFactory.parseFileAnySyntax(
            path.toFile(), context.parseOptions().setIncluder(nested))
        .root();
  }

  @Override
  public ConfigObject includeURL(ConfigIncludeContext context, URL url) {
    if (url.getProtocol().equals("file")) {
      return includeFile(context, new File(url.getPath()));
    }
    compilation.require(Access.Kind.URL, url.toString());
    return ConfigFactory.parseURL(url, context.parseOptions()).root();
  }

  @Override
  public ConfigObject includeResources(ConfigIncludeContext context, String name) {
    compilation.require(Access.Kind.RESOURCE, name);
    return ConfigFactory.parseResourcesAnySyntax(
            name, context.parseOptions().setClassLoader(compilation.plugins()))
        .root();
  }
}
