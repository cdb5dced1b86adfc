# A script that writes the text file INPUT to OUTPUT as a C++ string literal.
file(READ ${INPUT} text)
file(WRITE ${OUTPUT} "R\"embedded(${text})embedded\"\n")
