package io.millrace.fleet.admin;

import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.access.Access;
import io.millrace.fleet.access.ConnectorContexts;
import io.millrace.source.MorphlineCheck;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads specs on one sender's behalf. Refusals are {@link SpecException}s.
 *
 * @param access null for the operator, who may reach anything
 */
public record SpecReader(ConnectorContexts contexts, @Nullable Access access) {
  /** Where a spec's relative paths start. */
  static final Path BASE = Path.of("").toAbsolutePath();

  CompiledSpec read(String text) {
    return withMorphline(CompiledSpec.read(text, BASE, contexts.plugins()));
  }

  List<CompiledSpec> readAll(String text) {
    return CompiledSpec.readAll(text, BASE, contexts.plugins()).stream()
        .map(this::withMorphline)
        .toList();
  }

  CompiledSpec readStored(String text) {
    return withMorphline(CompiledSpec.readStored(text, BASE, contexts.plugins()));
  }

  void allow(List<RequiredAccess> needs) {
    if (access != null) {
      access.check(needs);
    }
  }

  void allowAllButSource(CompiledSpec spec) {
    allow(spec.needs().stream().filter(need -> !need.ofSource()).toList());
  }

  /** The only folders that the sender's jobs may read; null allows any. */
  @Nullable List<String> fileRoots() {
    return access == null ? null : access.fileRoots().entries();
  }

  private CompiledSpec withMorphline(CompiledSpec spec) {
    if (spec.pipeline().transforms().morphline() == null) {
      return spec;
    }
    allowAllButSource(spec);
    return new MorphlineCheck(
            BASE,
            contexts.plugins(),
            contexts.within(access).morphlineOptions(wish -> access == null || access.allows(wish)))
        .apply(spec);
  }
}
