\ Training input for lexex: a scanner for SQL, where its benchmark builds one
\ for Forth.

include ansify.fth      include xmini_oof.fth   include sets.fth
include shellsort.fth   include syntaxtree.fth  include transitiontable.fth
include lexarrays.fth   include savetables.fth  include userinterface.fth

s" sql-tables.fth" setOutputFile
127 setMaxChar

char a char z [..] char A char Z [..+] char _ [+] charClass initial
char 0 char 9 [..] charClass numeral
bl 126 [..] char ' [-] charClass unquoted
9 13 [..] bl [+] charClass spacing

initial initial numeral <|> <*> <.> regexp identifier
numeral <+> 'char' . numeral <+> <.> <?> <.> regexp quantity
'char' ' unquoted <*> <.> 'char' ' <.> regexp quotation
spacing <+> regexp gap

: next-token ( -- n )  tokenval @  1 tokenval +! ;

\ Makes a symbol of each word on the rest of the line.
: keywords ( [tree] "names" -- tree' )
  begin >in @ parse-name nip while >in ! next-token symbol repeat drop ;

case-insensitive
begin-symbols
keywords select distinct from where group by having order limit offset union
keywords insert into values update set delete create table index view drop
keywords alter column primary foreign key references unique check default
keywords inner outer left right cross natural join using on as and or not
keywords null is in like between exists case when then else end cast collate
keywords begin commit rollback savepoint transaction trigger before after
keywords integer smallint decimal varchar boolean timestamp interval
keywords count sum avg min max coalesce ascending descending intersect except
keywords = <> < <= > >= + - * / || ( ) , ;
next-token denotes identifier
next-token denotes quantity
next-token denotes quotation
next-token denotes gap
end-symbols sql

sql lexgen
