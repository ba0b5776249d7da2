const TOOLCHAINS = ['build-essential', 'build-base', 'base-devel', 'alpine-sdk', 'development tools', 'buildpack-deps'];

/** System packages whose names don't give away what they install. */
const PROVIDERS: [RegExp, string[]][] = [
  [/^(?:g?make|gcc|g\+\+|cc|c\+\+|ld|ar|[\w-]+-linux-gnu-gcc|std(?:io|lib)\.h)$/, TOOLCHAINS],
  [/^(?:pg_config|libpq.*|pq)$/, ['libpq-dev', 'postgresql-dev', 'postgresql-devel', 'libpq5']],
  [/^(?:psql|pg_dump|pg_isready|createdb)$/, ['postgresql-client', 'postgresql']],
  [/^python\.h$/, ['python3-dev', 'python3-devel']],
  [/^(?:ssl|crypto|opensslv?)(?:\.h)?$/, ['libssl-dev', 'openssl-dev', 'openssl-devel']],
  [/^(?:z|zlib\.h)$/, ['zlib1g-dev', 'zlib-dev', 'zlib-devel']],
  [/^protoc$/, ['protobuf-compiler', 'setup-protoc']],
  [/^(?:java|javac)$/, ['jdk', 'setup-java']],
  [/^(?:convert|magick)$/, ['imagemagick']],
  [/^(?:ssh|scp)$/, ['openssh-client']],
  [/^(?:msgfmt|msgmerge|xgettext|envsubst)$/, ['gettext', 'gettext-base']],
  [/^pkg-config$/, ['pkgconf', 'pkgconfig']],
  [/^(?:xmllint|xmlcatalog)$/, ['libxml2-utils']],
  [/^(?:pdftotext|pdftoppm|pdfinfo)$/, ['poppler-utils']],
  [/^(?:dig|nslookup)$/, ['dnsutils', 'bind-tools', 'bind-utils']],
  [/^dot$/, ['graphviz']],
  [/^ffprobe$/, ['ffmpeg']],
  [/^gs$/, ['ghostscript']],
  [/^ninja$/, ['ninja-build']],
  [/^ps$/, ['procps']],
  [/^redis-cli$/, ['redis-tools']],
  [/^xz$/, ['xz-utils']],
];

/** Names under which a missing program, header or module may have been installed. */
export function providersOf(missing: string): string[] {
  const stem = missing.replace(/^lib|\.(?:h|so)[\d.]*$/g, '');
  const known = PROVIDERS.flatMap(([pattern, packages]) => (pattern.test(missing) ? packages : []));
  return [...new Set([...known, missing, `lib${stem}-dev`, `${stem}-dev`, `${stem}-devel`, `setup-${stem}`])];
}
