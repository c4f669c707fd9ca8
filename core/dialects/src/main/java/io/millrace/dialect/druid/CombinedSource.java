package io.millrace.dialect.druid;

import io.millrace.pipeline.Source;
import io.millrace.spec.SourceType;
import io.millrace.spec.SpecNode;
import java.util.List;
import java.util.stream.Stream;

/** Several sources in one job. */
public record CombinedSource(List<Source> parts) implements Source {
  static Source of(Stream<Source> sources) {
    List<Source> parts = sources.flatMap(source -> source.parts().stream()).toList();
    return parts.size() == 1 ? parts.get(0) : new CombinedSource(parts);
  }

  /** Parts that differ are read by the spec's format, where they need one. */
  @Override
  public Content content() {
    List<Content> kinds = parts.stream().map(Source::content).distinct().toList();
    return kinds.size() == 1 ? kinds.get(0) : Content.BYTES;
  }

  /** Reads its part of a spec. */
  public static final class Type implements SourceType {
    @Override
    public String type() {
      return "combining";
    }

    @Override
    public Source read(SpecNode source) {
      return of(source.require("delegates").elements().stream().map(Type::delegate));
    }

    private static Source delegate(SpecNode source) {
      source.refuseIfSet("incremental", "an incremental query cannot be combined with other input");
      return SourceSpecs.batch(source);
    }
  }
}
