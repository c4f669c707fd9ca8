package io.millrace.dialect.druid;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.millrace.pipeline.Source;
import io.millrace.plugin.Extension;
import io.millrace.plugin.Plugins;
import io.millrace.spec.SourceType;
import io.millrace.spec.SpecNode;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** The {@code hdfs} input source, whose paths may be on any file system that has a connector. */
public final class HadoopPaths implements SourceType {
  public static final CharMatcher GLOB = CharMatcher.anyOf("*?[{");

  /** A file system. Its type is the start of its paths, and a path with none is a {@code file}. */
  public interface Scheme extends Extension {
    /** The path is a glob, a file or a folder. */
    Source read(SpecNode node, String path);
  }

  @Override
  public String type() {
    return "hdfs";
  }

  @Override
  public Source read(SpecNode source) {
    return of(source.require("paths"));
  }

  public static Source of(SpecNode paths) {
    // A comma inside braces is part of a glob.
    return CombinedSource.of(
        (paths.json().isArray() ? paths.elements() : List.of(paths))
            .stream()
                .flatMap(
                    node ->
                        Splitter.onPattern(",(?![^{]*})")
                            .trimResults()
                            .omitEmptyStrings()
                            .splitToStream(node.text())
                            .map(path -> one(node, path))));
  }

  private static Source one(SpecNode node, String path) {
    String scheme =
        path.matches("[a-z0-9]+://.*") ? StringUtils.substringBefore(path, ":") : "file";
    Plugins plugins = node.context().plugins;
    return plugins
        .find(Scheme.class, scheme)
        .orElseThrow(
            () ->
                node.refusal(
                    scheme + " paths are not supported; use " + plugins.choices(Scheme.class)))
        .read(node, path);
  }
}
