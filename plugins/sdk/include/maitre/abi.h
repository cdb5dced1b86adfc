/* The C interface between Maitre and its plugins. C++ authors use maitre/plugin.h, which wraps it.
 *
 * A plugin is a shared library that exports maitre_plugin(). It returns a table of components, each
 * of which is fitted once and then applied many times.
 *
 * Ownership. Whatever the host passes in is borrowed for that one call. Whatever maitre_plugin()
 * returns must live as long as the process. Results go into memory that the host allocates.
 *
 * Threads. Calls on different states may overlap, and so may any calls that take a const state.
 *
 * Errors. A function that returns int gives 0 on success. Otherwise it first calls context->fail.
 * No exception may leave a function.
 *
 * Determinism. A result may depend on the input, the settings and the seed, but not on the number
 * of threads. The result for one row may not depend on the rows applied along with it.
 *
 * Versions. A struct that starts with struct_size may grow at its end within one ABI version. */
#ifndef MAITRE_ABI_H_
#define MAITRE_ABI_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MAITRE_ABI_VERSION 1

/* UTF-8 or plain bytes, with no terminator. */
typedef struct MaitreText {
  const char* data;
  size_t size;
} MaitreText;

/* ---- The corpus: reviews, tokenised once by the host ---- */

/* A distinct lower-case word. Its id, the position in MaitreCorpus.words, means nothing in another
 * corpus, so a state keeps hashes. They are those of maitre/hash.h. */
typedef struct MaitreWord {
  MaitreText text;
  MaitreText stem_text; /* By Porter's algorithm. */
  uint64_t hash;
  uint64_t stem_hash;
  uint32_t stem; /* The id of the first word with this stem. */
} MaitreWord;

/* Where a sentence starts in its review. It ends where the next one starts. */
typedef struct MaitreSentence {
  uint32_t first_token;
  uint32_t first_byte;
} MaitreSentence;

typedef struct MaitreReview {
  MaitreText text;
  const uint32_t* tokens; /* Word ids. */
  const MaitreSentence* sentences;
  uint32_t token_count;
  uint32_t sentence_count;
  uint32_t restaurant; /* A position in MaitreCorpus.restaurants. */
  float stars;         /* NaN if it has none. */
} MaitreReview;

/* Text that is unknown is empty, and coordinates that are unknown are NaN. */
typedef struct MaitreRestaurant {
  MaitreText name;
  MaitreText city;
  MaitreText state;
  MaitreText postal_code;
  const MaitreText* categories;
  size_t category_count;
  double latitude;
  double longitude;
} MaitreRestaurant;

/* A distinct fact that restaurants have, such as "price" and "$$". Neither text is empty. Its id,
 * the position in MaitreCorpus.attributes, means nothing in another corpus. */
typedef struct MaitreAttribute {
  MaitreText name;
  MaitreText value;
} MaitreAttribute;

/* One restaurant's attributes, in the order of the bytes of their names, which are distinct. */
typedef struct MaitreAttributeList {
  const uint32_t* ids;
  size_t count;
} MaitreAttributeList;

typedef struct MaitreCorpus {
  size_t struct_size;
  const MaitreWord* words;
  size_t word_count;
  const MaitreReview* reviews;
  size_t review_count;
  const MaitreRestaurant* restaurants;
  size_t restaurant_count;
  /* An older host ends the struct here, so check struct_size before reading these three. */
  const MaitreAttribute* attributes;
  size_t attribute_count;
  const MaitreAttributeList* attribute_lists; /* One for each restaurant. */
} MaitreCorpus;

/* What one row of features describes: some reviews of one restaurant, perhaps one or none. A
 * component learns from the reviews of its rows alone, as the corpus also holds test data. */
typedef struct MaitreRow {
  const uint32_t* reviews; /* Positions in MaitreCorpus.reviews. */
  uint32_t review_count;
  uint32_t restaurant;
} MaitreRow;

/* ---- Numbers ---- */

/* A matrix of finite floats. Row i is stored row s = row_index ? row_index[i] : i. */
typedef struct MaitreBlock {
  uint32_t rows;
  uint32_t columns;
  const uint32_t* row_index;
  /* NULL in a dense block, where row s is the `columns` values from values[s * columns]. In a
   * sparse one, it is entries starts[s] to starts[s + 1] - 1 of `indices` and `values`. A row's
   * columns are distinct, and in no set order. */
  const uint64_t* starts;
  const uint32_t* indices;
  const float* values;
} MaitreBlock;

/* What a classifier should learn, for all its outputs at once. */
typedef struct MaitreLabels {
  size_t struct_size;
  uint32_t rows;
  uint32_t outputs;
  /* rows x outputs: 1, 0, or NaN where unknown. Each row has at least one known label. */
  const float* values;
  /* NULL unless the outputs are classes of which each row has exactly one. Then it holds each row's
   * class, and `values` says the same. */
  const uint32_t* classes;
  /* rows x outputs, or NULL for equal weights. Given only with MAITRE_TAKES_WEIGHTS. */
  const float* weights;
  /* NULL unless runs of rows compete, as the restaurants that one person chose among do. Then it
   * holds a number for each row, which is equal along a run. A classifier may ignore it. */
  const uint32_t* groups;
  /* NULL, or a number for each row to add to its score in fit. Where the rows of a group are a
   * sample of those that competed, it is minus the log of the row's chance of being drawn. Given
   * only with MAITRE_TAKES_OFFSETS. */
  const float* offsets;
} MaitreLabels;

typedef struct MaitreRating {
  uint32_t user;
  uint32_t restaurant; /* A position in the catalogue. */
  float stars;
  uint32_t day; /* Since 1970, or 0 if unknown. */
} MaitreRating;

/* A restaurant's ratings as they stand now. */
typedef struct MaitreReception {
  float count;
  float mean_stars;
} MaitreReception;

enum {
  MAITRE_REVIEW = 0,
  MAITRE_VIEW,
  MAITRE_CLICK,
  MAITRE_SAVE,
  MAITRE_ORDER,
  MAITRE_BOOKING,
  MAITRE_VISIT,
  MAITRE_DISMISSAL,
};

/* A person's review of a restaurant, or all their events of one kind there. */
typedef struct MaitreAction {
  uint32_t user;
  uint32_t restaurant; /* A position in the catalogue. */
  uint32_t kind;       /* MAITRE_REVIEW, or a kind of event. Later versions may add kinds. */
  uint32_t age;        /* The days from the latest of them to the newest day in the data. */
  /* How much it says of where the person goes: about 1 for a review, and 0 for a dismissal. The
   * host learns it for each kind, and raises it for repeats. */
  float weight;
  float stars; /* 0 if it has none. */
} MaitreAction;

/* Everybody's actions at one restaurant, as they stand now. */
typedef struct MaitreActivity {
  float total; /* The sum of their weights. */
  /* The same, with each weight falling by a factor of e in 30, 120 and 365 days. */
  float recent[3];
  /* The ages of the first and the latest. With no actions, both are the age of the whole data. */
  float first_age;
  float last_age;
  /* The number of ratings and the sum of their stars, each falling by e in 365 days. */
  float recent_ratings;
  float recent_stars;
} MaitreActivity;

/* ---- One call ---- */

/* The fields that a kind of component does not take are zero.
 *
 *   kind        fit takes                    apply takes                  the output block is
 *   extractor   corpus, rows, labels*        corpus, rows                 rows x features
 *   transform   one block, labels*           one block                    rows x features
 *   classifier  blocks, labels               blocks                       rows x outputs, dense
 *   scorer      all ratings and actions,     one user's ratings and       signals x candidates,
 *               activities, blocks           actions, activities,         dense
 *                                            blocks, candidates
 *
 * (*) NULL where the recipe has none.
 *
 * An extractor or transform also writes its output in fit. A classifier may write out-of-fold
 * scores there, if it is given an output; if it writes none, the host fits it on folds. */
typedef struct MaitreInput {
  size_t struct_size;
  const MaitreCorpus* corpus;
  const MaitreRow* rows;
  size_t row_count;
  const MaitreBlock* blocks; /* Side by side. A scorer's have a row for each restaurant. */
  size_t block_count;
  const MaitreLabels* labels;
  const MaitreRating* ratings; /* By user, then restaurant; at most one for each pair. */
  size_t rating_count;
  /* The size of the catalogue. It may grow after fit: new restaurants are added at its end. */
  uint32_t restaurant_count;
  const uint32_t* candidates; /* NULL for the whole catalogue, in order. */
  size_t candidate_count;
  const float* focus; /* For explain: rows x outputs. */
  /* For a scorer's apply: NULL, or one for each restaurant, by which to judge the new ones. */
  const MaitreReception* receptions;
  const MaitreAction* actions; /* By user, then restaurant, then kind. */
  size_t action_count;
  const MaitreActivity* activities; /* NULL, or one for each restaurant. */
} MaitreInput;

/* Zeroed memory for an output block, laid out as in MaitreBlock. */
typedef struct MaitreBuffers {
  uint64_t* starts;
  uint32_t* indices;
  float* values;
} MaitreBuffers;

#define MAITRE_DENSE UINT64_MAX

typedef struct MaitreOutput {
  void* host;
  /* Call once, with the number of entries of a sparse block or with MAITRE_DENSE. Gives 0, or
   * another value if memory has run out. */
  int (*allocate)(void* host, uint32_t rows, uint32_t columns, uint64_t entries,
                  MaitreBuffers* buffers);
} MaitreOutput;

/* Takes a copy of bytes, in as many pieces as are written. */
typedef struct MaitreSink {
  void* host;
  void (*write)(void* host, MaitreText bytes);
} MaitreSink;

/* A parameter's value, which the host has checked against its declaration. */
typedef struct MaitreValue {
  double number;
  const char* text;
} MaitreValue;

typedef struct MaitreContext {
  size_t struct_size;
  const MaitreValue* settings; /* One for each declared parameter, in order. */
  uint64_t seed;
  uint32_t threads; /* The most that a library with threads of its own may use. */
  void* host;
  /* Runs task(argument, i) for each i below count on the host's threads, and waits for them. */
  void (*parallel_for)(void* host, size_t count, void (*task)(void* argument, size_t i),
                       void* argument);
  /* Says how far a long fit is, from 0 to 1. */
  void (*progress)(void* host, double fraction);
  /* Gives the reason for an error. bad_input is 1 if the settings or data are at fault. */
  void (*fail)(void* host, int bad_input, const char* message);
} MaitreContext;

/* ---- What a plugin provides ---- */

enum { MAITRE_EXTRACTOR = 1, MAITRE_TRANSFORM, MAITRE_CLASSIFIER, MAITRE_SCORER };
enum { MAITRE_INTEGER = 1, MAITRE_NUMBER, MAITRE_CHOICE, MAITRE_TEXT };
enum {
  MAITRE_GIVES_PROBABILITIES = 1, /* The host calibrates any other scores. */
  MAITRE_TAKES_WEIGHTS = 2,
  MAITRE_NEEDS_FEATURES = 4, /* For a scorer: it is refused in a pipeline with no features. */
  MAITRE_GIVES_MARGINS = 8,  /* Its own decision is yes where a score is above 0. */
  /* For an extractor: it never reads MaitreReview.text. Where all of a recipe's say so, the host
   * frees the text before it trains, and leaves that field empty. */
  MAITRE_IGNORES_RAW_TEXT = 16,
  MAITRE_TAKES_OFFSETS = 32,
};

typedef struct MaitreParameter {
  const char* name;
  const char* help;
  uint32_t type;
  const char* default_value;
  double minimum; /* Of an integer or number; inclusive. */
  double maximum;
  const char* choices; /* Of a choice, as "porter|none". */
} MaitreParameter;

typedef struct MaitreComponent {
  size_t struct_size;
  const char* name; /* Lower-case letters, digits and "_". */
  const char* help;
  uint32_t kind;
  uint32_t abilities;
  /* Raise it when saved states change form or meaning. The host refuses a state of another. */
  uint32_t state_version;
  const MaitreParameter* parameters;
  size_t parameter_count;

  /* fit and load each make a state, which the host later passes to destroy. */
  int (*fit)(const MaitreContext* context, const MaitreInput* input, const MaitreOutput* output,
             void** state);
  int (*load)(const MaitreContext* context, MaitreText saved, void** state);
  void (*destroy)(void* state);

  int (*apply)(const void* state, const MaitreContext* context, const MaitreInput* input,
               const MaitreOutput* output);
  int (*save)(const void* state, const MaitreContext* context, const MaitreSink* sink);

  /* Optional. Writes the name of an output column or, for a scorer, of a signal. A transform whose
   * column stands for one input column instead sets *source, which starts as -1. */
  int (*name_column)(const void* state, const MaitreContext* context, uint32_t column,
                     const MaitreSink* sink, int64_t* source);
  /* Optional, for a classifier. Writes rows x all input columns: what each feature adds to the sum
   * of that row's scores, weighted by input->focus. */
  int (*explain)(const void* state, const MaitreContext* context, const MaitreInput* input,
                 const MaitreOutput* output);
} MaitreComponent;

typedef struct MaitrePlugin {
  uint32_t abi_version; /* MAITRE_ABI_VERSION. It is the first field in every version. */
  size_t struct_size;
  const char* name;
  const char* version;
  const MaitreComponent* const* components;
  size_t component_count;
} MaitrePlugin;

__attribute__((visibility("default"))) const MaitrePlugin* maitre_plugin(void);

#ifdef __cplusplus
}
#endif

#endif /* MAITRE_ABI_H_ */
